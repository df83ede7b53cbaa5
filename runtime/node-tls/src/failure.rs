//! Why a connection or its credentials are refused.

use std::fmt::Display;

use rustls::{AlertDescription, Error};

/// With the code that Node gives to OpenSSL's error of the same meaning.
pub struct Failure {
    pub code: &'static str,
    pub message: String,
}

impl Failure {
    pub fn new(code: &'static str, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::InvalidMessage(_) => "ERR_SSL_WRONG_VERSION_NUMBER",
            Error::DecryptError => "ERR_SSL_DECRYPTION_FAILED_OR_BAD_RECORD_MAC",
            Error::NoApplicationProtocol => "ERR_SSL_NO_APPLICATION_PROTOCOL",
            Error::PeerIncompatible(_) => "ERR_SSL_UNSUPPORTED_PROTOCOL",
            Error::AlertReceived(AlertDescription::ProtocolVersion) => "ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION",
            Error::AlertReceived(AlertDescription::UnknownCA) => "ERR_SSL_TLSV1_ALERT_UNKNOWN_CA",
            Error::AlertReceived(AlertDescription::NoApplicationProtocol) => {
                "ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL"
            }
            Error::AlertReceived(AlertDescription::CertificateRequired) => "ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED",
            _ => "ERR_SSL_HANDSHAKE_FAILURE",
        };
        Self::new(code, error)
    }
}
