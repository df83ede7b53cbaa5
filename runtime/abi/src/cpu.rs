//! The instructions that compiled code may use beyond those of every supported processor.

/// The symbol of `extern "C" fn(level: u32)`, which ends the process unless its processor has that level of x86-64.
pub const REQUIRE_LEVEL_SYMBOL: &str = "ingot_require_cpu_level";

/// The level of x86-64 that is taken for granted.
pub const DEFAULT_LEVEL: u32 = 2;
pub const HIGHEST_LEVEL: u32 = 4;

/// The features up to a level of x86-64 that this processor lacks.
#[cfg(target_arch = "x86_64")]
pub fn missing_features(level: u32) -> Vec<&'static str> {
    macro_rules! detect {
        ($($level:literal: [$($name:tt)*];)*) => { [$($(($level, $name, std::arch::is_x86_feature_detected!($name)),)*)*] };
    }
    let features = detect! {
        3: ["avx" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe"];
        4: ["avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"];
    };
    features.into_iter().filter(|&(from, _, is_there)| from <= level && !is_there).map(|(_, name, _)| name).collect()
}

/// The features up to a level of x86-64 that this processor lacks.
#[cfg(not(target_arch = "x86_64"))]
pub fn missing_features(_level: u32) -> Vec<&'static str> {
    vec!["x86-64"]
}
