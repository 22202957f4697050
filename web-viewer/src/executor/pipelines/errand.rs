//! Work that does not hold up a frame.
//!
//! Natively it gets a thread. A browser has none, and wgpu offers no asynchronous creation, so
//! there it is done at once. That only queues a pipeline, which another process compiles.

#[cfg(not(target_arch = "wasm32"))]
pub(super) use native::Errand;
#[cfg(target_arch = "wasm32")]
pub(super) use web::Errand;

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use std::thread::JoinHandle;

    /// Dropping it waits for it.
    pub struct Errand<T>(Option<JoinHandle<T>>);

    impl<T: Send + 'static> Errand<T> {
        pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
            Self(Some(std::thread::spawn(work)))
        }

        pub fn is_done(&self) -> bool {
            self.0.as_ref().is_none_or(JoinHandle::is_finished)
        }

        pub fn wait(mut self) -> T {
            let thread = self.0.take().expect("only this and `drop` take the thread");
            thread.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
        }
    }

    impl<T> Drop for Errand<T> {
        fn drop(&mut self) {
            _ = self.0.take().map(JoinHandle::join);
        }
    }
}

#[cfg(target_arch = "wasm32")]
mod web {
    pub struct Errand<T>(T);

    impl<T> Errand<T> {
        pub fn start(work: impl FnOnce() -> T) -> Self {
            Self(work())
        }

        pub fn is_done(&self) -> bool {
            true
        }

        pub fn wait(self) -> T {
            self.0
        }
    }
}
