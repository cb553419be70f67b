//! How many variables are live in each channel.

use crate::back::terascale::machine::{Variable, channel};

#[derive(Clone, Copy)]
pub struct Live {
    /// Four times a channel's count, plus the channel, so that the least names the emptiest one.
    keys: [u32; 4],
    pub total: u32,
}

impl Live {
    pub const NONE: Self = Self { keys: [0, 1, 2, 3], total: 0 };

    #[inline]
    pub fn add(&mut self, channel: usize) {
        self.keys[channel % 4] += 4;
        self.total += 1;
    }

    /// Fixes a result's channel. Taking its producer away marks it as counted.
    #[inline]
    pub fn settle(&mut self, result: &mut Variable, slot: usize) {
        result.channel = Some(channel(slot));
        if result.forget_producer() && result.reads > 0 {
            self.add(slot);
        }
    }

    /// A phi can be read last before any write to it was counted.
    #[inline]
    pub fn remove(&mut self, channel: usize) {
        if let Some(key) = self.keys[channel % 4].checked_sub(4) {
            self.keys[channel % 4] = key;
            self.total -= 1;
        }
    }

    /// Of a set of channels, with x in bit 0.
    #[inline]
    pub fn emptiest(&self, channels: u8) -> Option<usize> {
        if channels.is_multiple_of(1 << 4) {
            return None;
        }
        let key = |n: usize| if channels >> n & 1 != 0 { self.keys[n] } else { u32::MAX };
        Some(key(0).min(key(1)).min(key(2).min(key(3))) as usize % 4)
    }
}
