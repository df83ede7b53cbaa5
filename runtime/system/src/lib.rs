//! What ingot asks of Linux beyond POSIX: `/proc`, `/sys`, inotify, and the extensions of `mmap` and of glibc.
//!
//! No other crate names those, so a port to another Unix starts here. Every executable links [`pages`], [`limits`] and
//! [`process`], which therefore call the C library directly where `std` would add kilobytes.

#[cfg(not(target_os = "linux"))]
compile_error!("ingot runs on Linux only");

pub mod limits;
pub mod machine;
pub mod pages;
pub mod process;
pub mod watch;
