//! Host memory for uploads that are too large for the ring.
//!
//! While a scene loads, each plan takes the buffer that a finished one gave back, so there are only
//! as many as the device is behind. Once large uploads stop, the memory returns to the system.

use std::sync::Arc;

use crate::device::Device;
use crate::error::Result;
use crate::memory::{Buffer, BufferRole};

/// Sizes are rounded up to this, so that plans of about one size can share a buffer.
const GRANULE_BYTES: u64 = 8 << 20;
/// How many plans in a row may pass with no large upload before the spare buffers go.
const IDLE_PLANS: u32 = 4;

#[derive(Default)]
pub(crate) struct StagingPool {
    spare: Vec<Buffer>,
    idle_plans: u32,
}

impl StagingPool {
    /// A buffer that starts with `bytes`.
    pub(crate) fn fill(&mut self, device: &Arc<Device>, bytes: &[u8]) -> Result<Buffer> {
        self.idle_plans = 0;
        let needed = bytes.len() as u64;
        self.spare.retain(|buffer| buffer.bytes() >= needed);
        let mut buffer = match self.spare.pop() {
            Some(buffer) => buffer,
            None => {
                let size = needed.next_multiple_of(GRANULE_BYTES);
                Buffer::new(device, "staging", size, BufferRole::Staging)?
            }
        };
        buffer.mapped()[..bytes.len()].copy_from_slice(bytes);
        Ok(buffer)
    }

    /// Notes a plan that needs no staging.
    pub(crate) fn rest(&mut self) {
        self.idle_plans = self.idle_plans.saturating_add(1);
        if self.idle_plans >= IDLE_PLANS {
            self.spare.clear();
        }
    }

    /// Takes back the buffer of a finished plan.
    pub(crate) fn give_back(&mut self, buffer: Buffer) {
        self.spare.push(buffer);
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.spare.iter().map(Buffer::memory_bytes).sum()
    }
}
