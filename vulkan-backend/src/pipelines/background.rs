//! A thread that builds pipelines while frames are drawn. There is only one, which leaves the other
//! cores to the frames.

use std::{
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use claykiln_plan::backend::DeviceError;

use super::builder::{Builder, Task};
use crate::error::Result;

pub(super) struct Background {
    builder: Arc<Builder>,
    /// `None` only while dropping.
    running: Option<(mpsc::Sender<Vec<Task>>, JoinHandle<()>)>,
}

impl Background {
    pub(super) fn start(builder: Arc<Builder>) -> Result<Self> {
        let (sender, batches) = mpsc::channel::<Vec<Task>>();
        let shared = builder.clone();
        // A task's failure stays in its cell, where the next plan finds it.
        let work = move || batches.iter().for_each(|tasks| _ = shared.run(&tasks, 1, &|_, _| ()));
        let thread = thread::Builder::new().name("pipelines".into()).spawn(work);
        let thread = thread
            .map_err(|error| DeviceError::OutOfMemory(format!("starting a thread: {error}")))?;
        Ok(Self { builder, running: Some((sender, thread)) })
    }

    pub(super) fn send(&self, tasks: Vec<Task>) {
        if let Some((sender, _)) = &self.running {
            // If the thread has panicked, a plan that waits for these builds them itself.
            _ = sender.send(tasks);
        }
    }
}

/// Waits for the pipeline that is being built, and for no other.
impl Drop for Background {
    fn drop(&mut self) {
        self.builder.stop();
        if let Some((sender, thread)) = self.running.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}
