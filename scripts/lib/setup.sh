# shellcheck shell=sh
# Installs what the scripts need. A script sets `root` to the checkout, and then sources this file.

: "${root:?}"
target=${CARGO_TARGET_DIR:-$root/target}
js_tools=${INGOT_JS_TOOLS:-$target/tools/js}

has() {
    command -v "$1" >/dev/null 2>&1
}

has_library() {
    [ -e "$("${CC:-cc}" -print-file-name="lib$1.so" 2>/dev/null)" ]
}

say() {
    printf '%s\n' "$*" >&2
}

# Prints the Debian packages for a need, if it is not met.
missing_packages() {
    case $1 in
    cc) has "${CC:-cc}" || echo gcc libc6-dev ;;
    llvm) has llvm-config-22 || [ -n "${LLVM_SYS_221_PREFIX:-}" ] ||
        llvm-config --version 2>/dev/null | grep -q '^22\.' || echo llvm-22-dev libpolly-22-dev ;;
    libstdc++) has_library stdc++ || echo g++ ;;
    static-llvm) for library in z:zlib1g zstd:libzstd xml2:libxml2 ffi:libffi; do
        has_library "${library%:*}" || echo "${library#*:}-dev"
    done | xargs ;;
    lld) has ld.lld || has ld.lld-22 || echo lld-22 ;;
    aarch64-cc) has aarch64-linux-gnu-gcc || echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross ;;
    qemu-aarch64) has qemu-aarch64 || echo qemu-user ;;
    perf) has perf || echo linux-perf ;;
    time) [ -x /usr/bin/time ] || echo time ;;
    venv) python3 -c 'import ensurepip' 2>/dev/null || echo python3-venv ;;
    *) has "$1" || echo "$1" ;;
    esac
}

describe() {
    case $1 in
    cc) echo "a C compiler and the C library's headers (gcc or clang)" ;;
    llvm) echo "LLVM 22 with its headers and Polly (llvm-config on the PATH, or its prefix in LLVM_SYS_221_PREFIX)" ;;
    libstdc++) echo "the development files of libstdc++, which LLVM refers to (g++)" ;;
    static-llvm) echo "the development files of zlib, zstd, libxml2 and libffi, which LLVM's archives refer to" ;;
    lld) echo "LLVM's linker, ld.lld" ;;
    aarch64-cc) echo "a C compiler for AArch64, as aarch64-linux-gnu-gcc" ;;
    time) echo "GNU time, as /usr/bin/time" ;;
    venv) echo "Python's venv module" ;;
    *) echo "$1" ;;
    esac
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Meets the needs that are named: on Debian with apt, and elsewhere by saying what to install.
require() {
    packages='' wanted=''
    for need; do
        missing=$(missing_packages "$need")
        [ -z "$missing" ] || packages="$packages $missing" wanted="$wanted  - $(describe "$need")
"
    done
    [ -n "$packages" ] || return 0
    if ! has apt-get; then
        say "Install these, then run this again:
${wanted}On Debian the packages are:$packages"
        exit 1
    fi
    say "Installing with apt-get:$packages"
    # shellcheck disable=SC2086 # The list is split on purpose.
    if ! { as_root apt-get update -qq &&
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $packages; } >&2; then
        say "apt-get failed. Install these as root, then run this again (https://apt.llvm.org has LLVM 22):
$wanted"
        exit 1
    fi
}

require_build_tools() {
    has cargo || {
        say "Install Rust 1.95 or later from https://rustup.rs, then run this again."
        exit 1
    }
    require cc libstdc++ llvm lld
}

# Puts Node, Bun and tsc in $js_tools/node_modules/.bin. The packages for one platform need no install script.
require_js_tools() {
    [ -z "${INGOT_JS_TOOLS:-}" ] || return 0
    case $(uname -m) in
    aarch64) node_arch=arm64 bun_arch=aarch64 ;;
    *) node_arch=x64 bun_arch=x64 ;;
    esac
    set -- "node-linux-$node_arch@26.15.1" "@oven/bun-linux-$bun_arch@1.4.5" typescript@5.9.3
    [ "$(cat "$js_tools/installed" 2>/dev/null)" != "$*" ] || return 0
    require npm
    say "Installing into $js_tools with npm: $*"
    mkdir -p "$js_tools"
    npm install --prefix "$js_tools" --ignore-scripts --no-audit --no-fund --no-save "$@" >&2
    ln -sf "../node-linux-$node_arch/bin/node" "../@oven/bun-linux-$bun_arch/bin/bun" "$js_tools/node_modules/.bin/"
    echo "$*" >"$js_tools/installed"
}

# Builds target/release/ingot, unless INGOT names an executable to use instead.
require_ingot() {
    if [ -z "${INGOT:-}" ]; then
        require_build_tools
        [ -x "$target/release/ingot" ] || say "Building $target/release/ingot, which takes a few minutes the first time."
        (cd "$root" && cargo build --release --quiet --bin ingot)
        export INGOT="$target/release/ingot"
    fi
}

# Becomes the Python program scripts/lib/$1.py.
run_python() {
    require python3
    program=$1
    shift
    INGOT_JS_TOOLS=$js_tools PYTHONDONTWRITEBYTECODE=1 exec python3 "$root/scripts/lib/$program.py" "$@"
}
