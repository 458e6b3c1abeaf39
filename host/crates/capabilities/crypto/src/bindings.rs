//! The WIT bindings of the `crypto` interface.

use tapgate_capability::Capability;
use tapgate_sandbox::{GuestState, HostBindings, HostResult};
use wasmtime::component::{HasSelf, Linker};

use self::generated::tapgate::scenario::crypto;
use crate::hash::{ComputeHmac, VerifyHmac, compute_digest};
use crate::jwt::{SignJwt, VerifyJwt};
use crate::key::Key;
use crate::signature::{DerivePublicKey, SignMessage};

mod generated {
    wasmtime::component::bindgen!({
        path: "../../../../wit",
        interfaces: "import tapgate:scenario/crypto@0.1.1;",
        imports: { "tapgate:scenario/crypto.digest": trappable, default: async | trappable },
        with: {
            "tapgate:scenario/types": tapgate_sandbox::types,
        },
    });
}

pub struct CryptoCapability;

impl Capability for CryptoCapability {}

impl HostBindings for CryptoCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        crypto::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
    }
}

impl crypto::Host for GuestState {
    fn digest(&mut self, algorithm: String, message: Vec<u8>) -> HostResult<String> {
        self.to_host_result(compute_digest(&self.case, &algorithm, &message))
    }

    async fn hmac(&mut self, algorithm: String, key: String, message: Vec<u8>) -> HostResult<String> {
        let result = self.case.execute_operation(&(), ComputeHmac { algorithm, key: Key(key), message }).await;
        self.to_host_result(result)
    }

    async fn verify_hmac(
        &mut self,
        algorithm: String,
        key: String,
        message: Vec<u8>,
        signature: String,
    ) -> HostResult<bool> {
        let operation = VerifyHmac { algorithm, key: Key(key), message, signature };
        let result = self.case.execute_operation(&(), operation).await;
        self.to_host_result(result)
    }

    async fn sign_jwt(&mut self, algorithm: String, key: String, claims: String) -> HostResult<String> {
        let result = self.case.execute_operation(&(), SignJwt { algorithm, key: Key(key), claims }).await;
        // A token is a credential until it expires.
        self.to_host_result(result.map(|token| token.0).inspect(|token| self.case.mask_credential(token)))
    }

    async fn verify_jwt(&mut self, algorithm: String, key: String, token: String) -> HostResult<String> {
        let result = self.case.execute_operation(&(), VerifyJwt { algorithm, key: Key(key), token }).await;
        self.to_host_result(result)
    }

    async fn sign_message(&mut self, algorithm: String, key: String, message: Vec<u8>) -> HostResult<String> {
        let result = self.case.execute_operation(&(), SignMessage { algorithm, key: Key(key), message }).await;
        // The signature is the part of a token that makes it a credential.
        self.to_host_result(result.map(|token| token.0).inspect(|signature| self.case.mask_credential(signature)))
    }

    async fn derive_public_key(&mut self, key: String) -> HostResult<Option<String>> {
        let result = self.case.execute_operation(&(), DerivePublicKey { key: Key(key) }).await;
        self.to_host_result(result.map(|public_key| public_key.0))
    }
}
