# The real MemPalace, serving MCP over HTTP, with its embedding model inside. ../build.py fetches root/.
FROM tapgate-pillars/base
ENV HOME=/opt/mempalace ANONYMIZED_TELEMETRY=False
ENTRYPOINT ["python3", "-m", "mempalace.mcp_server", "--transport", "http", "--host", "0.0.0.0"]
COPY root/ warm_up.py /
RUN MEMPALACE_PALACE_PATH=/tmp/palace python3 /warm_up.py && rm -rf /tmp/palace /warm_up.py "$HOME/.mempalace"
