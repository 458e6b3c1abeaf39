import base64

from support import Tenant, created
from tapgate import check


def run() -> None:
    ann = Tenant("ann")
    wiki = f"{ann.repository()}/wiki"
    content = base64.b64encode("Infuser à 70 °C. 玉露 🍵".encode()).decode()

    page = created(ann.api.post(f"{wiki}/new", json={"title": "Thé vert", "content_base64": content}))

    check.equal(ann.api.get(f"{wiki}/page/{page['sub_url']}").json()["content_base64"], content, "the text is kept")
    check.json_path(ann.api.get(f"{wiki}/pages").json(), "$[*].title", ["Thé vert"], "the title is kept")
