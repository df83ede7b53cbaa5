//! The numbers that the system gives to errors, signals and flags, under their names.

use ingot_core::prelude::*;

macro_rules! constants {
    ($($name:ident $(= $value:expr)?),* $(,)?) => {
        &[$(Builtin::constant(stringify!($name), constants!(@value $name $($value)?) as f64).enumerable()),*]
    };
    (@value $name:ident) => { libc::$name };
    (@value $name:ident $value:expr) => { $value };
}

/// `os.constants`.
pub static OS: Intrinsic = Intrinsic::object(&[
    Builtin::constant("UV_UDP_REUSEADDR", 4.0).enumerable(),
    Builtin::object("dlopen", &DLOPEN).enumerable(),
    Builtin::object("errno", &ERRNO).enumerable(),
    Builtin::object("signals", &SIGNALS).enumerable(),
    Builtin::object("priority", &PRIORITY).enumerable(),
])
.inherits_nothing();

static DLOPEN: Intrinsic = Intrinsic::object(constants! {
    RTLD_LAZY, RTLD_NOW, RTLD_GLOBAL, RTLD_LOCAL, RTLD_DEEPBIND,
})
.inherits_nothing();

static ERRNO: Intrinsic = Intrinsic::object(constants! {
    E2BIG, EACCES, EADDRINUSE, EADDRNOTAVAIL, EAFNOSUPPORT, EAGAIN, EALREADY, EBADF, EBADMSG, EBUSY, ECANCELED, ECHILD,
    ECONNABORTED, ECONNREFUSED, ECONNRESET, EDEADLK, EDESTADDRREQ, EDOM, EDQUOT, EEXIST, EFAULT, EFBIG, EHOSTUNREACH,
    EIDRM, EILSEQ, EINPROGRESS, EINTR, EINVAL, EIO, EISCONN, EISDIR, ELOOP, EMFILE, EMLINK, EMSGSIZE, EMULTIHOP,
    ENAMETOOLONG, ENETDOWN, ENETRESET, ENETUNREACH, ENFILE, ENOBUFS, ENODATA, ENODEV, ENOENT, ENOEXEC, ENOLCK, ENOLINK,
    ENOMEM, ENOMSG, ENOPROTOOPT, ENOSPC, ENOSR, ENOSTR, ENOSYS, ENOTCONN, ENOTDIR, ENOTEMPTY, ENOTSOCK, ENOTSUP,
    ENOTTY, ENXIO, EOPNOTSUPP, EOVERFLOW, EPERM, EPIPE, EPROTO, EPROTONOSUPPORT, EPROTOTYPE, ERANGE, EROFS, ESPIPE,
    ESRCH, ESTALE, ETIME, ETIMEDOUT, ETXTBSY, EWOULDBLOCK, EXDEV,
})
.inherits_nothing();

pub static SIGNALS: Intrinsic = Intrinsic::object(constants! {
    SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGIOT, SIGBUS, SIGFPE, SIGKILL, SIGUSR1, SIGSEGV, SIGUSR2,
    SIGPIPE, SIGALRM, SIGTERM, SIGCHLD, SIGSTKFLT, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGXCPU,
    SIGXFSZ, SIGVTALRM, SIGPROF, SIGWINCH, SIGIO, SIGPOLL, SIGPWR, SIGSYS,
})
.inherits_nothing();

static PRIORITY: Intrinsic = Intrinsic::object(constants! {
    PRIORITY_LOW = 19, PRIORITY_BELOW_NORMAL = 10, PRIORITY_NORMAL = 0, PRIORITY_ABOVE_NORMAL = -7,
    PRIORITY_HIGH = -14, PRIORITY_HIGHEST = -20,
})
.inherits_nothing();

/// `fs.constants`.
pub static FS: Intrinsic = Intrinsic::object(constants! {
    UV_FS_SYMLINK_DIR = 1, UV_FS_SYMLINK_JUNCTION = 2, O_RDONLY, O_WRONLY, O_RDWR, UV_DIRENT_UNKNOWN = 0,
    UV_DIRENT_FILE = 1, UV_DIRENT_DIR = 2, UV_DIRENT_LINK = 3, UV_DIRENT_FIFO = 4, UV_DIRENT_SOCKET = 5,
    UV_DIRENT_CHAR = 6, UV_DIRENT_BLOCK = 7, S_IFMT, S_IFREG, S_IFDIR, S_IFCHR, S_IFBLK, S_IFIFO, S_IFLNK, S_IFSOCK,
    O_CREAT, O_EXCL, UV_FS_O_FILEMAP = 0, UV_FS_O_TEMPORARY = 0, UV_FS_O_SHORT_LIVED = 0, UV_FS_O_SEQUENTIAL = 0,
    UV_FS_O_RANDOM = 0, O_NOCTTY, O_TRUNC, O_APPEND, O_DIRECTORY, O_NOATIME, O_NOFOLLOW, O_SYNC, O_DSYNC, O_DIRECT,
    O_NONBLOCK, S_IRWXU, S_IRUSR, S_IWUSR, S_IXUSR, S_IRWXG, S_IRGRP, S_IWGRP, S_IXGRP, S_IRWXO, S_IROTH, S_IWOTH,
    S_IXOTH, F_OK, R_OK, W_OK, X_OK, UV_FS_COPYFILE_EXCL = 1, COPYFILE_EXCL = 1, UV_FS_COPYFILE_FICLONE = 2,
    COPYFILE_FICLONE = 2, UV_FS_COPYFILE_FICLONE_FORCE = 4, COPYFILE_FICLONE_FORCE = 4,
})
.inherits_nothing();

macro_rules! errors {
    ($($name:ident $text:literal,)*) => { &[$((libc::$name, stringify!($name), $text)),*] };
}

/// Each error number, with the name and the description that Node prints for it.
pub static ERRORS: &[(i32, &str, &str)] = errors! {
    E2BIG "argument list too long", EACCES "permission denied", EADDRINUSE "address already in use",
    EADDRNOTAVAIL "address not available", EAFNOSUPPORT "address family not supported",
    EAGAIN "resource temporarily unavailable", EALREADY "connection already in progress", EBADF "bad file descriptor",
    EBUSY "resource busy or locked", ECANCELED "operation canceled", ECHILD "no child processes",
    ECONNABORTED "software caused connection abort", ECONNREFUSED "connection refused",
    ECONNRESET "connection reset by peer", EDESTADDRREQ "destination address required", EDQUOT "disk quota exceeded",
    EEXIST "file already exists", EFAULT "bad address in system call argument", EFBIG "file too large",
    EHOSTDOWN "host is down", EHOSTUNREACH "host is unreachable", EILSEQ "illegal byte sequence",
    EINTR "interrupted system call", EINVAL "invalid argument", EIO "i/o error", EISCONN "socket is already connected",
    EISDIR "illegal operation on a directory", ELOOP "too many symbolic links encountered",
    EMFILE "too many open files", EMLINK "too many links", EMSGSIZE "message too long", ENAMETOOLONG "name too long",
    ENETDOWN "network is down", ENETUNREACH "network is unreachable", ENFILE "file table overflow",
    ENOBUFS "no buffer space available", ENODATA "no data available", ENODEV "no such device",
    ENOENT "no such file or directory", ENOEXEC "exec format error", ENOMEM "not enough memory",
    ENONET "machine is not on the network", ENOPROTOOPT "protocol not available", ENOSPC "no space left on device",
    ENOSYS "function not implemented", ENOTCONN "socket is not connected", ENOTDIR "not a directory",
    ENOTEMPTY "directory not empty", ENOTSOCK "socket operation on non-socket",
    ENOTSUP "operation not supported on socket", ENOTTY "inappropriate ioctl for device",
    ENXIO "no such device or address", EOVERFLOW "value too large for defined data type",
    EPERM "operation not permitted", EPIPE "broken pipe", EPROTO "protocol error",
    EPROTONOSUPPORT "protocol not supported", EPROTOTYPE "protocol wrong type for socket", ERANGE "result too large",
    EREMOTEIO "remote I/O error", EROFS "read-only file system",
    ESHUTDOWN "cannot send after transport endpoint shutdown", ESOCKTNOSUPPORT "socket type not supported",
    ESPIPE "invalid seek", ESRCH "no such process", ESTALE "stale file handle", ETIMEDOUT "connection timed out",
    ETXTBSY "text file is busy", EUNATCH "protocol driver not attached", EXDEV "cross-device link not permitted",
};
