//! TLS as each `sslmode` asks for it.

use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Connection, Error, Result};

const SYSTEM_ROOTS: &[&str] = &[
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/cert.pem",
];

/// Whether to use TLS on this connection, and the means to set it up.
pub(super) fn connector(connection: &Connection) -> Result<(SslMode, MakeRustlsConnect)> {
    let root_file = connection.get("sslrootcert").unwrap_or_default();
    let default_sslmode = if root_file == "system" { "verify-full" } else { "prefer" };
    let sslmode = connection.get("sslmode").unwrap_or(default_sslmode);
    let mode = if is_unix_socket(connection) { SslMode::Disable } else { parse_mode(sslmode)? };

    let mut roots = None;
    if mode == SslMode::Require {
        // Where there is a root certificate, `require` checks against it as `verify-ca` does.
        roots = root_certificates(root_file);
        if roots.is_none() && sslmode != "require" {
            return Err(Error::Settings(format!(
                "sslmode={sslmode} needs the root certificate {root_file}"
            )));
        }
    }

    #[allow(deprecated, reason = "the other provider would add a second crypto library")]
    let provider = rustls::crypto::ring::default_provider();
    let algorithms = provider.signature_verification_algorithms;
    let verifier = Verifier { roots, checks_name: sslmode == "verify-full", algorithms };
    let builder = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .map_err(unusable)?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let chain = connection.get("sslcert").and_then(certificates);
    let key = connection.get("sslkey").and_then(|file| PrivateKeyDer::from_pem_file(file).ok());
    let config = match chain.zip(key) {
        Some((chain, key)) => builder.with_client_auth_cert(chain, key).map_err(unusable)?,
        None => builder.with_no_client_auth(),
    };
    Ok((mode, MakeRustlsConnect::new(config)))
}

fn is_unix_socket(connection: &Connection) -> bool {
    connection.get("host").is_some_and(|host| host.starts_with('/') && !host.contains(','))
}

fn parse_mode(sslmode: &str) -> Result<SslMode> {
    match sslmode {
        "disable" => Ok(SslMode::Disable),
        "allow" | "prefer" => Ok(SslMode::Prefer),
        "require" | "verify-ca" | "verify-full" => Ok(SslMode::Require),
        _ => Err(Error::Settings(format!("`{sslmode}` is not an sslmode"))),
    }
}

fn unusable(error: rustls::Error) -> Error {
    Error::Settings(format!("TLS cannot be set up: {error}"))
}

fn root_certificates(root_file: &str) -> Option<Vec<CertificateDer<'static>>> {
    if root_file == "system" {
        return SYSTEM_ROOTS.iter().find_map(|file| certificates(file));
    }
    certificates(root_file)
}

fn certificates(file: &str) -> Option<Vec<CertificateDer<'static>>> {
    Some(CertificateDer::pem_file_iter(Path::new(file)).ok()?.flatten().collect())
}

/// Checks as much of the server's certificate as the mode does, which below `verify-ca` is nothing.
#[derive(Debug)]
struct Verifier {
    roots: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

type Checked<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Checked<ServerCertVerified> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(own)?;
            // A self-signed certificate is commonly its own root, which no chain expresses.
            if !roots.iter().any(|root| root == own) {
                let mut store = RootCertStore::empty();
                store.add_parsable_certificates(roots.iter().cloned());
                verify_server_cert_signed_by_trust_anchor(
                    &parsed,
                    &store,
                    intermediates,
                    now,
                    self.algorithms.all,
                )?;
            }
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        verify_tls12_signature(message, own, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Checked<HandshakeSignatureValid> {
        verify_tls13_signature(message, own, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
