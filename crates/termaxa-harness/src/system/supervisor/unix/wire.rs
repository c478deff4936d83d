//! The connection: a greeting with the version, then frames of postcard, each after its length.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::messages::VERSION;

const MAGIC: [u8; 4] = *b"TMXS";
const MAX_FRAME_BYTES: usize = 16 << 20;
/// A frame starts with its length, as a little-endian `u32`.
const LENGTH_BYTES: usize = size_of::<u32>();
/// The longest that one call may last. Hooks are registered with 60 seconds.
pub(super) const CALL_TIME: Duration = Duration::from_secs(50);

/// A connection that gives up at a deadline, however slowly the other side trickles.
#[derive(Debug)]
pub(super) struct Wire {
    pub(super) stream: UnixStream,
    pub(super) deadline: Instant,
}

impl Wire {
    /// Gives our version, and returns the other side's.
    pub(super) fn exchange_versions(&mut self) -> io::Result<u32> {
        self.write_all([MAGIC, VERSION.to_le_bytes()].as_flattened())?;
        let mut greeting = [[0; 4]; 2];
        self.read_exact(greeting.as_flattened_mut())?;
        let [magic, version] = greeting;
        if magic != MAGIC {
            return Err(io::Error::other("it speaks another protocol"));
        }
        Ok(u32::from_le_bytes(version))
    }

    pub(super) fn send(&mut self, value: &impl Serialize) -> io::Result<()> {
        let room_for_length = vec![0; LENGTH_BYTES];
        let mut frame = postcard::to_extend(value, room_for_length).map_err(io::Error::other)?;
        let length = frame.len() - LENGTH_BYTES;
        check_length(length)?;
        frame[..LENGTH_BYTES].copy_from_slice(&(length as u32).to_le_bytes());
        self.write_all(&frame)
    }

    pub(super) fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut length = [0; LENGTH_BYTES];
        self.read_exact(&mut length)?;
        let length = u32::from_le_bytes(length);
        check_length(length as usize)?;
        // The buffer grows as bytes arrive, so that a length alone reserves no memory.
        let mut frame = Vec::new();
        self.take(length.into()).read_to_end(&mut frame)?;
        postcard::from_bytes(&frame).map_err(io::Error::other)
    }

    fn time_left(&self) -> io::Result<Duration> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(left)
    }
}

fn check_length(length: usize) -> io::Result<()> {
    if length > MAX_FRAME_BYTES {
        let limit = MAX_FRAME_BYTES >> 20;
        return Err(io::Error::other(format!("a message is over the limit of {limit} MiB")));
    }
    Ok(())
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // macOS refuses a timeout once the other side has closed, and the read then cannot block.
        _ = self.stream.set_read_timeout(Some(self.time_left()?));
        self.stream.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => io::ErrorKind::TimedOut.into(),
            _ => error,
        })
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.set_write_timeout(Some(self.time_left()?))?;
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
