import io
import zipfile

from support import Tenant
from tapgate import check, must


def run() -> None:
    ann = Tenant("ann")
    repo = ann.repository(auto_init=True, readme="Default", description="Teas of the world")

    download = ann.api.get(f"{repo}/archive/main.zip")
    must.status(download, 200)

    archive = zipfile.ZipFile(io.BytesIO(download.bytes()))
    check.equal(archive.namelist(), ["shop/", "shop/README.md"], "it lists the tree")
    check.contains(archive.read("shop/README.md").decode(), "Teas of the world", "with the contents")
