//! Any bytes are a profile or an error, and a profile survives being merged, written and read.

#![no_main]

use ingot_profile::Profile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Profile::parse(bytes) {
        Ok(mut profile) => {
            profile.merge(profile.clone());
            assert_eq!(Profile::parse(&profile.to_bytes()).ok(), Some(profile));
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
