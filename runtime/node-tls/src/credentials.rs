//! What one side presents, whom it trusts, and its verdict on a peer's certificates.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock};

use rustls::SupportedProtocolVersion;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, TrustAnchor, UnixTime};
use rustls::sign::CertifiedKey;
use webpki::{EndEntityCert, KeyUsage};

use crate::failure::Failure;

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but the provider that has one is a large build of C"
)]
pub static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::ring::default_provider()));

pub struct Credentials {
    pub identity: Option<Arc<CertifiedKey>>,
    pub versions: Vec<&'static SupportedProtocolVersion>,
    authorities: Vec<CertificateDer<'static>>,
    anchors: OnceCell<Vec<TrustAnchor<'static>>>,
}

impl Credentials {
    /// The texts are PEM, and may be empty. `versions` tells whether TLS 1.2 and TLS 1.3 are allowed.
    pub fn new(
        authorities: &str,
        uses_bundled: bool,
        chain: &str,
        key: &str,
        versions: [bool; 2],
    ) -> Result<Self, Failure> {
        let certificates = |pem: &str| CertificateDer::pem_slice_iter(pem.as_bytes()).flatten().collect::<Vec<_>>();
        let identity =
            if chain.is_empty() || key.is_empty() { None } else { Some(identity(certificates(chain), key)?) };
        let mut authorities = certificates(authorities);
        authorities.extend(webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().filter(|_| uses_bundled).cloned());
        let known = [&rustls::version::TLS12, &rustls::version::TLS13];
        let versions =
            known.into_iter().zip(versions).filter_map(|(version, allowed)| allowed.then_some(version)).collect();
        Ok(Self { identity, versions, authorities, anchors: OnceCell::new() })
    }

    /// `trusted`, or else why not. `listed` means that the certificate is itself one of the authorities, which webpki
    /// refuses and OpenSSL accepts if it is self-signed.
    pub fn judge(&self, chain: &[CertificateDer], is_server_chain: bool) -> &'static str {
        let Some((leaf, intermediates)) = chain.split_first() else { return "missing" };
        let anchors = self.anchors.get_or_init(|| {
            let anchor = |authority| Some(webpki::anchor_from_trusted_cert(authority).ok()?.to_owned());
            self.authorities.iter().filter_map(anchor).collect()
        });
        let usage = if is_server_chain { KeyUsage::server_auth() } else { KeyUsage::client_auth() };
        let algorithms = PROVIDER.signature_verification_algorithms.all;
        let verdict = EndEntityCert::try_from(leaf).and_then(|leaf| {
            leaf.verify_for_usage(algorithms, anchors, intermediates, UnixTime::now(), usage, None, None).map(drop)
        });
        match verdict {
            Ok(()) => "trusted",
            Err(webpki::Error::CertExpired { .. }) => "expired",
            Err(webpki::Error::CertNotValidYet { .. }) => "early",
            Err(webpki::Error::CaUsedAsEndEntity) if self.authorities.contains(leaf) => "listed",
            Err(webpki::Error::UnknownIssuer | webpki::Error::CaUsedAsEndEntity) => "unknown",
            Err(webpki::Error::InvalidSignatureForPublicKey) => "forged",
            Err(_) => "rejected",
        }
    }
}

fn identity(chain: Vec<CertificateDer<'static>>, key: &str) -> Result<Arc<CertifiedKey>, Failure> {
    if chain.is_empty() {
        return Err(Failure::new("ERR_OSSL_PEM_NO_START_LINE", "The certificate is not in PEM form"));
    }
    let unsupported =
        |error: &dyn std::fmt::Display| Failure::new("ERR_OSSL_UNSUPPORTED", format_args!("Unusable key: {error}"));
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).map_err(|error| unsupported(&error))?;
    CertifiedKey::from_der(chain, key, &PROVIDER).map(Arc::new).map_err(|error| match error {
        rustls::Error::InconsistentKeys(_) => Failure::new("ERR_OSSL_X509_KEY_VALUES_MISMATCH", "key values mismatch"),
        error => unsupported(&error),
    })
}
