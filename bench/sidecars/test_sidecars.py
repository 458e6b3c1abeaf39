"""The workload of scenarios/sidecar.ts, for Testcontainers."""

from urllib.request import urlopen

import pytest
from testcontainers.core.container import DockerContainer
from testcontainers.core.network import Network
from testcontainers.core.wait_strategies import LogMessageWaitStrategy


@pytest.mark.parametrize("number", range(1, 9))
def test_sidecar(number: int) -> None:
    greeting = f"case {number}"
    with Network() as network:
        web = DockerContainer("tapgate-test/web", env={"GREETING": greeting}, ports=[8080], network=network)
        # By default it looks once a second.
        web.with_network_aliases("web").waiting_for(LogMessageWaitStrategy("listening").with_poll_interval(0.02))
        with web:
            with DockerContainer(
                "tapgate-test/busybox", command="wget -qO- http://web:8080/", network=network
            ) as client:
                assert client.get_wrapped_container().wait()["StatusCode"] == 0
                assert client.get_logs()[0].decode() == f"{greeting}\n"
            with urlopen(f"http://127.0.0.1:{web.get_exposed_port(8080)}/") as response:
                assert response.read().decode() == f"{greeting}\n"
