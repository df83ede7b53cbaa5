//! The state of the machine, as `node:os` and `process` report it. What cannot be read counts as zero.

use std::fs::read_to_string;
use std::time::Duration;

pub(crate) fn summary() -> libc::sysinfo {
    // SAFETY: the structure is plain numbers, which the call fills in.
    unsafe {
        let mut summary = std::mem::zeroed();
        libc::sysinfo(&mut summary);
        summary
    }
}

/// In seconds.
pub fn uptime() -> f64 {
    let seconds = read_to_string("/proc/uptime").ok().and_then(|text| text.split(' ').next()?.parse().ok());
    seconds.unwrap_or(summary().uptime as f64)
}

/// Over the last 1, 5 and 15 minutes.
pub fn load_averages() -> [f64; 3] {
    summary().loads.map(|load| load as f64 / f64::from(1 << libc::SI_LOAD_SHIFT))
}

/// The bytes of memory, as a container may have been told them.
pub fn total_memory() -> u64 {
    bytes_in("/proc/meminfo", "MemTotal:")
}

/// The bytes that could be taken without swapping.
pub fn available_memory() -> u64 {
    bytes_in("/proc/meminfo", "MemAvailable:")
}

/// The bytes of this process that are in memory.
pub fn resident_memory() -> u64 {
    bytes_in("/proc/self/status", "VmRSS:")
}

/// The amount on the line that starts with `label`, which is in kilobytes.
fn bytes_in(file: &str, label: &str) -> u64 {
    let contents = read_to_string(file).unwrap_or_default();
    let amount = contents.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.parse().ok());
    amount.unwrap_or(0u64) * 1024
}

/// The hardware address of a network interface, as text.
pub fn hardware_address(interface: &str) -> Option<String> {
    Some(read_to_string(format!("/sys/class/net/{interface}/address")).ok()?.trim().to_owned())
}

/// One logical processor, with the time that it has spent in each state.
pub struct Processor {
    pub model: Option<String>,
    pub megahertz: u32,
    pub user: Duration,
    pub nice: Duration,
    pub system: Duration,
    pub idle: Duration,
    pub interrupts: Duration,
}

pub fn processors() -> Vec<Processor> {
    let [facts, times] = ["/proc/cpuinfo", "/proc/stat"].map(|file| read_to_string(file).unwrap_or_default());
    // SAFETY: the call only reads a setting.
    let ticks_per_second = unsafe { libc::sysconf(libc::_SC_CLK_TCK) } as u64;
    let lines = times.lines().filter(|line| line.starts_with("cpu") && !line.starts_with("cpu "));
    let processor = |(index, line): (usize, &str)| {
        let fact =
            |label| Some(facts.lines().filter(|line| line.starts_with(label)).nth(index)?.split_once(':')?.1.trim());
        let time = |column| {
            let ticks = line.split_whitespace().nth(column).and_then(|ticks| ticks.parse().ok());
            Duration::from_millis(ticks.unwrap_or(0u64) * 1000 / ticks_per_second)
        };
        Processor {
            model: fact("model name").map(str::to_owned),
            megahertz: fact("cpu MHz").and_then(|speed| speed.split('.').next()?.parse().ok()).unwrap_or(0),
            user: time(1),
            nice: time(2),
            system: time(3),
            idle: time(4),
            interrupts: time(6),
        }
    };
    lines.enumerate().map(processor).collect()
}
