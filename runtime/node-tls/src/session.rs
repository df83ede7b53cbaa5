//! One TLS connection.

use std::borrow::Cow;
use std::io::{Read, Write};
use std::net::Ipv4Addr;
use std::sync::Arc;

use rustls::client::Resumption;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{Accepted, AcceptedAlert, Acceptor, NoServerSessionStorage};
use rustls::sign::SingleCertAndKey;
use rustls::{
    ClientConfig, ClientConnection, Connection, DigitallySignedStruct, DistinguishedName, Error, ProtocolVersion,
    ServerConfig, SignatureScheme,
};

use crate::credentials::{Credentials, PROVIDER};
use crate::failure::Failure;

pub enum Stage {
    Handshaking,
    /// A server has the client's hello, and waits for [`Session::accept`].
    Greeted,
    Open,
    /// The peer has said that it sends no more.
    Ended,
}

enum State {
    Listening(Box<Acceptor>),
    Greeted(Box<Accepted>),
    Running(Box<Connection>),
    /// With the alert that tells the peer.
    Refused(Vec<u8>),
}

pub struct Session {
    state: State,
    /// What has come after a hello that is not accepted yet.
    early_input: Vec<u8>,
    has_peer_ended: bool,
}

impl Session {
    fn new(state: State) -> Self {
        Self { state, early_input: Vec::new(), has_peer_ended: false }
    }

    pub fn client(credentials: &Credentials, name: Option<String>, protocols: Vec<Vec<u8>>) -> Result<Self, Failure> {
        let builder =
            ClientConfig::builder_with_provider(PROVIDER.clone()).with_protocol_versions(&credentials.versions)?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(ProofOfKey));
        let mut config = match credentials.identity.clone() {
            Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity))),
            None => builder.with_no_client_auth(),
        };
        (config.alpn_protocols, config.resumption) = (protocols, Resumption::disabled());
        // An address in place of a name leaves the extension out.
        let name = name.and_then(|name| ServerName::try_from(name).ok()).unwrap_or(Ipv4Addr::UNSPECIFIED.into());
        Ok(Self::new(running(ClientConnection::new(Arc::new(config), name)?.into())))
    }

    pub fn server() -> Self {
        Self::new(State::Listening(Box::default()))
    }

    pub fn accept(
        &mut self,
        credentials: &Credentials,
        protocols: Vec<Vec<u8>>,
        asks_for_certificate: bool,
    ) -> Result<(), Failure> {
        let no_identity = || Failure::new("ERR_SSL_NO_SHARED_CIPHER", "The server has no certificate");
        let identity = credentials.identity.clone().ok_or_else(no_identity)?;
        let builder =
            ServerConfig::builder_with_provider(PROVIDER.clone()).with_protocol_versions(&credentials.versions)?;
        let builder = if asks_for_certificate {
            builder.with_client_cert_verifier(Arc::new(ProofOfKey))
        } else {
            builder.with_no_client_auth()
        };
        let mut config = builder.with_cert_resolver(Arc::new(SingleCertAndKey::from(identity)));
        (config.alpn_protocols, config.send_tls13_tickets) = (protocols, 0);
        config.session_storage = Arc::new(NoServerSessionStorage {});
        let State::Greeted(hello) = std::mem::replace(&mut self.state, State::Refused(Vec::new())) else {
            return Err(Error::HandshakeNotComplete.into());
        };
        let connection = hello.into_connection(Arc::new(config)).map_err(|refusal| self.refuse(refusal))?;
        self.state = running(connection.into());
        Ok(())
    }

    fn refuse(&mut self, (error, mut alert): (Error, AcceptedAlert)) -> Failure {
        let mut bytes = Vec::new();
        alert.write_all(&mut bytes).expect("a vector takes any bytes");
        self.state = State::Refused(bytes);
        error.into()
    }

    /// Takes what the peer has sent, and returns the data in it.
    pub fn decrypt(&mut self, input: &[u8]) -> Result<Vec<u8>, Failure> {
        let mut joined = std::mem::take(&mut self.early_input);
        let mut input = if joined.is_empty() {
            input
        } else {
            joined.extend_from_slice(input);
            &joined
        };
        let oversized = |error| Failure::new("ERR_SSL_EXCESSIVE_MESSAGE_SIZE", error);
        let mut plain = Vec::new();
        while !input.is_empty() && !self.has_peer_ended {
            match &mut self.state {
                State::Listening(acceptor) => {
                    acceptor.read_tls(&mut input).map_err(oversized)?;
                    let accepted = acceptor.accept();
                    if let Some(hello) = accepted.map_err(|refusal| self.refuse(refusal))? {
                        self.state = State::Greeted(Box::new(hello));
                    }
                }
                State::Running(connection) => {
                    connection.read_tls(&mut input).map_err(oversized)?;
                    let progress = connection.process_new_packets()?;
                    let start = plain.len();
                    plain.resize(start + progress.plaintext_bytes_to_read(), 0);
                    connection.reader().read_exact(&mut plain[start..]).expect("that much is there");
                    self.has_peer_ended = progress.peer_has_closed();
                }
                State::Greeted(_) | State::Refused(_) => break,
            }
        }
        self.early_input = if matches!(self.state, State::Greeted(_)) { input.to_vec() } else { Vec::new() };
        Ok(plain)
    }

    /// Returns all that is to be sent: messages of the handshake, alerts, `plain`, and then the end if `is_last`.
    pub fn encrypt(&mut self, plain: &[u8], is_last: bool) -> Vec<u8> {
        let mut output = Vec::with_capacity(plain.len() + plain.len() / 512 + 64);
        match &mut self.state {
            State::Running(connection) => {
                connection.writer().write_all(plain).expect("the buffer has no limit");
                if is_last {
                    connection.send_close_notify();
                }
                while connection.wants_write() {
                    connection.write_tls(&mut output).expect("a vector takes any bytes");
                }
            }
            State::Refused(alert) => output.append(alert),
            State::Listening(_) | State::Greeted(_) => {}
        }
        output
    }

    fn connection(&self) -> Option<&Connection> {
        if let State::Running(connection) = &self.state { Some(connection) } else { None }
    }

    pub fn stage(&self) -> Stage {
        match &self.state {
            State::Greeted(_) => Stage::Greeted,
            _ if self.connection().is_none_or(|connection| connection.is_handshaking()) => Stage::Handshaking,
            _ if self.has_peer_ended => Stage::Ended,
            _ => Stage::Open,
        }
    }

    pub fn is_client(&self) -> bool {
        matches!(self.connection(), Some(Connection::Client(_)))
    }

    pub fn peer_certificates(&self) -> &[CertificateDer<'static>] {
        self.connection().and_then(|connection| connection.peer_certificates()).unwrap_or(&[])
    }

    /// The name that the client asked for, the version, the cipher suite and the application's protocol.
    pub fn facts(&self) -> [Option<Cow<'_, str>>; 4] {
        if let State::Greeted(hello) = &self.state {
            return [hello.client_hello().server_name().map(|name| name.to_owned().into()), None, None, None];
        }
        let Some(connection) = self.connection() else { return [const { None }; 4] };
        let version = |version| if version == ProtocolVersion::TLSv1_3 { "TLSv1.3" } else { "TLSv1.2" }.into();
        let suite = connection.negotiated_cipher_suite().and_then(|suite| suite.suite().as_str());
        [
            None,
            connection.protocol_version().map(version),
            suite.map(Cow::from),
            connection.alpn_protocol().map(String::from_utf8_lossy),
        ]
    }

    pub fn export(&self, length: usize, label: &[u8], context: Option<&[u8]>) -> Result<Vec<u8>, Failure> {
        Ok(self.connection().ok_or(Error::HandshakeNotComplete)?.export_keying_material(
            vec![0; length],
            label,
            context,
        )?)
    }
}

fn running(mut connection: Connection) -> State {
    connection.set_buffer_limit(None);
    State::Running(Box::new(connection))
}

/// Checks the signatures of a handshake, and leaves the certificates to [`Credentials::judge`].
#[derive(Debug)]
struct ProofOfKey;

macro_rules! signature_checks {
    ($($check:ident),*) => {
        $(fn $check(
            &self,
            message: &[u8],
            certificate: &CertificateDer,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            $check(message, certificate, signature, &PROVIDER.signature_verification_algorithms)
        })*

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            PROVIDER.signature_verification_algorithms.supported_schemes()
        }
    };
}

impl ServerCertVerifier for ProofOfKey {
    signature_checks!(verify_tls12_signature, verify_tls13_signature);

    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }
}

impl ClientCertVerifier for ProofOfKey {
    signature_checks!(verify_tls12_signature, verify_tls13_signature);

    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }
}
