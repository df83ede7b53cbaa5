//! How much memory the process may take: that of the machine, and the limits of its control groups.

use std::ffi::CString;
use std::os::fd::{FromRawFd, OwnedFd};

/// The bytes of memory that the machine has.
pub fn physical_memory() -> Option<usize> {
    let summary = crate::machine::summary();
    Some(summary.totalram as usize * summary.mem_unit as usize).filter(|&total| total > 0)
}

/// The bytes of memory that the process's control groups allow.
pub fn group_memory() -> Option<usize> {
    // Without a limit, the first version of the hierarchy gives a number just short of `isize::MAX`.
    Some(cgroup_limit(&read)).filter(|&limit| limit < 1 << 62)
}

/// The least limit of the process's groups and of those above them, in either version of the hierarchy.
fn cgroup_limit(read: &dyn Fn(&[u8]) -> Vec<u8>) -> usize {
    let mut least = usize::MAX;
    for line in read(b"/proc/self/cgroup").split(|&byte| byte == b'\n') {
        let mut fields = line.splitn(3, |&byte| byte == b':').skip(1);
        let (root, file): (&[u8], &[u8]) = match fields.next() {
            Some(b"") => (b"/sys/fs/cgroup", b"/memory.max"),
            Some(b"memory") => (b"/sys/fs/cgroup/memory", b"/memory.limit_in_bytes"),
            _ => continue,
        };
        let group = fields.next().unwrap_or_default();
        for end in (0..=group.len()).filter(|&end| group.get(end).is_none_or(|&byte| byte == b'/')) {
            let text = read(&[root, &group[..end], file].concat());
            let limit = str::from_utf8(text.trim_ascii()).ok().and_then(|digits| digits.parse().ok());
            least = least.min(limit.unwrap_or(usize::MAX));
        }
    }
    least
}

/// The start of a file, or nothing. `std::fs` would add kilobytes to every executable.
fn read(path: &[u8]) -> Vec<u8> {
    let (path, mut contents) = (CString::new(path).unwrap_or_default(), vec![0; 4096]);
    // SAFETY: the path is terminated, the buffer has the length that is passed, and the descriptor is new.
    let length = unsafe {
        let descriptor = libc::open(path.as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC);
        let file = (descriptor >= 0).then(|| OwnedFd::from_raw_fd(descriptor));
        file.map_or(0, |_open| libc::read(descriptor, contents.as_mut_ptr().cast(), contents.len()))
    };
    contents.truncate(length.max(0) as usize);
    contents
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit_with(files: &[(&str, &str)]) -> usize {
        cgroup_limit(&|path| {
            files.iter().find(|(name, _)| name.as_bytes() == path).map(|&(_, text)| text.into()).unwrap_or_default()
        })
    }

    #[test]
    fn takes_the_least_limit_on_the_way_to_the_group() {
        let files = [
            ("/proc/self/cgroup", "0::/jobs/web/worker\n"),
            ("/sys/fs/cgroup/jobs/memory.max", "9000\n"),
            ("/sys/fs/cgroup/jobs/web/memory.max", "5000\n"),
            ("/sys/fs/cgroup/jobs/web/worker/memory.max", "max\n"),
        ];
        assert_eq!(limit_with(&files), 5000);
    }

    #[test]
    fn finds_a_container_that_is_mounted_as_the_root() {
        let groups = ("/proc/self/cgroup", "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n");
        assert_eq!(limit_with(&[groups, ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n")]), 7000);
        assert_eq!(limit_with(&[groups]), usize::MAX);
    }

    #[test]
    fn reads_this_machine() {
        assert!(read(b"/proc/self/stat").len() > 10 && read(b"/no/such/file").is_empty());
        assert!(physical_memory().is_some_and(|total| total > 1 << 20));
    }
}
