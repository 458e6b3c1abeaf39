//! The WIT bindings of the `http` interface.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use tapgate_capability::{CaseContext, DeferredId, MemoryReservation, OperationError, Tracked};
use tapgate_config::limits;
use tapgate_diagnostics::{HostCallError, suggest_name};
use tapgate_http_client::missing_value::{self, unescape_keywords};
use tapgate_http_client::{Client, ClientHandle, GetBaseUrl, MultipartPart, Request, Response, ResponseHandle};
use tapgate_sandbox::{GuestState, GuestTermination, HostBindings, HostResult, PendingOperation, types};
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi::p2::{DynPollable, subscribe};

use self::generated::tapgate::scenario::http as wit;
use crate::capability::{HttpCapability, HttpState};
use crate::request_handle::RequestHandle;

mod generated {
    wasmtime::component::bindgen!({
        path: "../../../../wit",
        interfaces: "import tapgate:scenario/http@0.1.1;",
        imports: {
            "tapgate:scenario/http.send": async | trappable,
            "tapgate:scenario/http.send-all": async | trappable,
            "tapgate:scenario/http.start": async | trappable,
            "tapgate:scenario/http.finish": async | trappable,
            "tapgate:scenario/http.[method]client.base-url": async | trappable,
            default: trappable,
        },
        with: {
            "tapgate:scenario/types": tapgate_sandbox::types,
            "wasi:io/poll": wasmtime_wasi::p2::bindings::io::poll,
            "tapgate:scenario/http.pending-response": super::PendingResponse,
            "tapgate:scenario/http.client": tapgate_http_client::ClientHandle,
            "tapgate:scenario/http.request": crate::request_handle::RequestHandle,
            "tapgate:scenario/http.response": tapgate_http_client::ResponseHandle,
        },
    });
}

pub type PendingResponse = PendingOperation<Response>;

/// The memory that one header or field needs in addition to its text.
const ENTRY_OVERHEAD_BYTES: usize = 64;

impl HostBindings for HttpCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> Result<()> {
        wit::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
    }
}

fn reserve_or_trap(case: &CaseContext, reservation: &mut MemoryReservation, byte_count: usize) -> Result<()> {
    Ok(case.reserve_memory(reservation, byte_count).map_err(|_| GuestTermination::FailureRecorded)?)
}

/// Reserves the memory for an entry of `byte_count` bytes, and then calls `update`.
fn update_request(
    state: &mut GuestState,
    request: Resource<RequestHandle>,
    byte_count: usize,
    update: impl FnOnce(&mut RequestHandle, &CaseContext),
) -> Result<()> {
    let handle = state.table.get_mut(&request)?;
    reserve_or_trap(&state.case, &mut handle.request.reservation, byte_count + ENTRY_OVERHEAD_BYTES)?;
    update(handle, &state.case);
    Ok(())
}

/// Removes a request from the guest's table. The inner error is the reason why it must not be sent.
fn take_request(state: &mut GuestState, request: Resource<RequestHandle>) -> Result<Result<Request, HostCallError>> {
    let result = state.table.delete(request)?.into_request();
    Ok(result.map_err(|missing_value| state.reject_argument(missing_value.to_failure())))
}

fn push_request(state: &mut GuestState, mut handle: RequestHandle) -> Result<Resource<RequestHandle>> {
    let byte_count = handle.request.count_initial_bytes();
    reserve_or_trap(&state.case, &mut handle.request.reservation, byte_count)?;
    Ok(state.table.push(handle)?)
}

/// A 5xx response fails the case unless its status is read.
fn defer_server_error(state: &mut GuestState, response: &Response) -> Result<Option<DeferredId>> {
    response.to_deferred_failure(&state.case.run).map(|failure| state.defer_failure(failure)).transpose()
}

/// Gives the guest a handle to a response.
fn push_response(
    state: &mut GuestState,
    result: Result<Response, OperationError>,
) -> HostResult<Resource<ResponseHandle>> {
    let result = result.map(Arc::new);
    state.latest_exchange = result.as_ref().ok().map(|response| response.clone() as _);
    let deferred_id = match &result {
        Ok(response) => defer_server_error(state, response)?,
        Err(_) => None,
    };
    state.push_resource(result.map(|value| Tracked { value, deferred_id }))
}

impl wit::Host for GuestState {
    async fn send(&mut self, request: Resource<RequestHandle>) -> HostResult<Resource<ResponseHandle>> {
        self.latest_exchange = None;
        let http_state = self.capabilities.get_state::<HttpState>();
        let result = match take_request(self, request)? {
            Ok(request) => http_state.queue.send_request(&self.case, request).await,
            Err(error) => Err(error.into()),
        };
        push_response(self, result)
    }

    async fn send_all(
        &mut self,
        requests: Vec<Resource<RequestHandle>>,
    ) -> Result<Vec<Result<Resource<ResponseHandle>, types::Error>>> {
        let requests: Vec<_> =
            requests.into_iter().map(|request| take_request(self, request)).collect::<Result<_>>()?;
        let queue = &self.capabilities.get_state::<HttpState>().queue;
        let case = &self.case;
        let responses = stream::iter(requests).map(|request| async move { queue.send_request(case, request?).await });
        let results: Vec<_> = responses.buffered(limits::MAX_CONCURRENT_OPERATIONS).collect().await;
        results.into_iter().map(|result| push_response(self, result)).collect()
    }

    async fn start(&mut self, request: Resource<RequestHandle>) -> Result<Resource<PendingResponse>> {
        let request = take_request(self, request)?;
        let http_state = self.capabilities.get_state::<HttpState>();
        let case = self.case.clone();
        let pending =
            PendingOperation::start_future(async move { http_state.queue.send_request(&case, request?).await });
        // The request is authorized during this turn, so a denial is recorded even if the guest cancels it at once.
        tokio::task::yield_now().await;
        Ok(self.table.push(pending)?)
    }

    async fn finish(&mut self, pending: Resource<PendingResponse>) -> HostResult<Resource<ResponseHandle>> {
        self.latest_exchange = None;
        let result = self.table.delete(pending)?.wait_for_result().await;
        push_response(self, result)
    }
}

impl wit::HostPendingResponse for GuestState {
    fn subscribe(&mut self, pending: Resource<PendingResponse>) -> Result<Resource<DynPollable>> {
        subscribe(&mut self.table, pending)
    }

    fn drop(&mut self, pending: Resource<PendingResponse>) -> Result<()> {
        if let Some(Ok(response)) = self.table.delete(pending)?.wait_for_result().now_or_never() {
            defer_server_error(self, &response)?;
        }
        Ok(())
    }
}

impl wit::HostClient for GuestState {
    fn new(&mut self) -> Result<Resource<ClientHandle>> {
        Ok(self.table.push(Client::default().into())?)
    }

    fn surface(&mut self, name: String) -> HostResult<Resource<ClientHandle>> {
        let surfaces = self.case.grants.surfaces();
        let result = match surfaces.get(&name) {
            Some(url) => Ok(Client::with_base_url(url.clone()).into()),
            None => {
                let suggestion = suggest_name(&name, surfaces.keys());
                Err(HostCallError::invalid(format_args!("there is no surface `{name}`; {suggestion}")))
            }
        };
        self.push_resource(result)
    }

    fn set_header(&mut self, client: Resource<ClientHandle>, name: String, value: String) -> Result<()> {
        let ClientHandle { client, reservation, invalid_headers } = self.table.get_mut(&client)?;
        reserve_or_trap(&self.case, reservation, name.len() + value.len() + ENTRY_OVERHEAD_BYTES)?;
        invalid_headers.retain(|(existing_name, _)| !existing_name.eq_ignore_ascii_case(&name));
        invalid_headers.extend(missing_value::find_in_header(&name, &value).map(|missing| (name.clone(), missing)));
        client.set_header(name, unescape_keywords(value));
        Ok(())
    }

    async fn base_url(&mut self, client: Resource<ClientHandle>) -> Result<String> {
        let client = &self.table.get(&client)?.client;
        Ok(self.case.execute_operation(client, GetBaseUrl).await?)
    }

    fn drop(&mut self, client: Resource<ClientHandle>) -> Result<()> {
        self.drop_resource(client)
    }
}

impl wit::HostRequest for GuestState {
    fn new(
        &mut self,
        client: Resource<ClientHandle>,
        method: String,
        target: String,
    ) -> Result<Resource<RequestHandle>> {
        let handle = RequestHandle::new(self.table.get(&client)?, method, target);
        push_request(self, handle)
    }

    fn passthrough(&mut self, method: String, url: String) -> Result<Resource<RequestHandle>> {
        let handle = RequestHandle::new_passthrough(&self.case, method, url);
        push_request(self, handle)
    }

    fn header_bytes(&mut self, request: Resource<RequestHandle>, name: String, value: Vec<u8>) -> Result<()> {
        update_request(self, request, name.len() + value.len(), |handle, _| handle.add_header_bytes(name, value))
    }

    fn header(&mut self, request: Resource<RequestHandle>, name: String, value: String) -> Result<()> {
        update_request(self, request, name.len() + value.len(), |handle, _| handle.add_header(name, value))
    }

    fn basic_auth(&mut self, request: Resource<RequestHandle>, user: String, password: String) -> Result<()> {
        update_request(self, request, user.len() + password.len(), |handle, _| handle.add_basic_auth(user, password))
    }

    fn query(&mut self, request: Resource<RequestHandle>, name: String, value: String) -> Result<()> {
        update_request(self, request, name.len() + value.len(), |handle, _| handle.add_query_parameter(name, value))
    }

    fn json_body(&mut self, request: Resource<RequestHandle>, value: String) -> Result<()> {
        update_request(self, request, value.len(), |handle, _| handle.request.set_json_body(value))
    }

    fn form(&mut self, request: Resource<RequestHandle>, name: String, value: String) -> Result<()> {
        update_request(self, request, name.len() + value.len(), |handle, _| {
            handle.request.add_form_field(&name, &value)
        })
    }

    fn part(
        &mut self,
        request: Resource<RequestHandle>,
        name: String,
        contents: Vec<u8>,
        filename: Option<String>,
        content_type: Option<String>,
    ) -> Result<()> {
        let metadata_bytes: usize = filename.iter().chain(&content_type).map(String::len).sum();
        let part = MultipartPart {
            name: &name,
            contents: &contents,
            filename: filename.as_deref(),
            content_type: content_type.as_deref(),
        };
        update_request(self, request, name.len() + contents.len() + metadata_bytes, |handle, case| {
            handle.request.add_part(part, &*case.random)
        })
    }

    fn body(&mut self, request: Resource<RequestHandle>, contents: Vec<u8>) -> Result<()> {
        update_request(self, request, contents.len(), |handle, _| handle.request.set_raw_body(contents))
    }

    fn follow_redirects(&mut self, request: Resource<RequestHandle>, follow: bool) -> Result<()> {
        update_request(self, request, 0, |handle, _| handle.request.follow_redirects = follow)
    }

    fn max_redirects(&mut self, request: Resource<RequestHandle>, count: u32) -> Result<()> {
        update_request(self, request, 0, |handle, _| handle.request.set_max_redirects(count))
    }

    fn timeout(&mut self, request: Resource<RequestHandle>, milliseconds: u64) -> Result<()> {
        update_request(self, request, 0, |handle, _| handle.request.timeout = Some(Duration::from_millis(milliseconds)))
    }

    fn drop(&mut self, request: Resource<RequestHandle>) -> Result<()> {
        self.drop_resource(request)
    }
}

impl wit::HostResponse for GuestState {
    fn status(&mut self, response: Resource<ResponseHandle>) -> Result<u16> {
        let response = self.table.get(&response)?;
        self.deferred.dismiss_failure(response.deferred_id);
        Ok(response.status.as_u16())
    }

    fn peek_status(&mut self, response: Resource<ResponseHandle>) -> Result<u16> {
        Ok(self.table.get(&response)?.status.as_u16())
    }

    fn reason(&mut self, response: Resource<ResponseHandle>) -> Result<String> {
        Ok(self.table.get(&response)?.reason.clone())
    }

    fn redirect_count(&mut self, response: Resource<ResponseHandle>) -> Result<u32> {
        Ok(self.table.get(&response)?.redirect_count)
    }

    fn url(&mut self, response: Resource<ResponseHandle>) -> Result<String> {
        Ok(self.table.get(&response)?.redacted_url.clone())
    }

    fn header(&mut self, response: Resource<ResponseHandle>, name: String) -> Result<Option<String>> {
        Ok(self.table.get(&response)?.message.get_header(&name))
    }

    fn headers(&mut self, response: Resource<ResponseHandle>) -> Result<Vec<(String, String)>> {
        Ok(self.table.get(&response)?.message.list_headers())
    }

    fn header_bytes(&mut self, response: Resource<ResponseHandle>) -> Result<Vec<(String, Vec<u8>)>> {
        let headers = self.table.get(&response)?.message.headers();
        Ok(headers.iter().map(|(name, value)| (name.to_string(), value.as_bytes().into())).collect())
    }

    fn removed_encoding(&mut self, response: Resource<ResponseHandle>) -> Result<Option<String>> {
        Ok(self.table.get(&response)?.removed_encoding.clone())
    }

    fn text(&mut self, response: Resource<ResponseHandle>) -> Result<String> {
        Ok(self.table.get(&response)?.message.decode_text().into())
    }

    fn bytes(&mut self, response: Resource<ResponseHandle>) -> Result<Vec<u8>> {
        Ok(self.table.get(&response)?.message.body.to_vec())
    }

    fn version(&mut self, response: Resource<ResponseHandle>) -> Result<String> {
        Ok(format!("{:?}", self.table.get(&response)?.version))
    }

    fn drop(&mut self, response: Resource<ResponseHandle>) -> Result<()> {
        self.drop_resource(response)
    }
}
