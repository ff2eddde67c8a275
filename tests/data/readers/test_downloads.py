import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import mossae_lab as ml
from mossae_lab.data.readers.downloads import DOWNLOADS


@pytest.fixture
def server(tmp_path, folder_of, monkeypatch):
    """Serves a small archive on loopback as the set "toy"."""
    shutil.make_archive(tmp_path / "toy", "zip", folder_of("a/1.png", "b/1.png"))
    checksum = hashlib.sha256((tmp_path / "toy.zip").read_bytes()).hexdigest()
    monkeypatch.setenv("MOSSAE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as own:
        url = f"http://127.0.0.1:{own.server_port}/toy.zip?download=1"
        monkeypatch.setitem(DOWNLOADS, "toy", {url: checksum})
        threading.Thread(target=own.serve_forever, args=[0.01], daemon=True).start()
        yield own
        own.shutdown()


def test_a_set_is_fetched_once(server, tmp_path):
    assert ml.load_dataset("toy").class_names == ["a", "b"]
    (tmp_path / "toy.zip").unlink()
    assert ml.load_dataset("toy", size=3).image_shape == (3, 3)


def test_a_wrong_checksum_leaves_nothing_in_the_cache(server, tmp_path):
    (tmp_path / "toy.zip").write_text("a captive portal's page")
    with pytest.raises(ConnectionError, match="cut short or changed.*toy.zip.*save it as"):
        ml.load_dataset("toy")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_failed_connection_says_what_to_do(server):
    server.RequestHandlerClass = lambda *_: None  # hangs up without an answer
    with pytest.raises(ConnectionError, match="offline.*save it as .*toy.zip"):
        ml.load_dataset("toy")


def test_a_download_that_is_cut_short_gives_the_address_and_the_place(server, tmp_path):
    class HangsUp(SimpleHTTPRequestHandler):
        def copyfile(self, source, target):
            target.write(source.read(50))

    server.RequestHandlerClass = partial(HangsUp, directory=tmp_path)
    with pytest.raises(ConnectionError, match="cut short.*fetch http.*save it as (.*toy.zip)") as e:
        ml.load_dataset("toy")
    shutil.copy(tmp_path / "toy.zip", str(e.value).partition("save it as ")[2].rstrip("."))
    assert ml.load_dataset("toy").class_names == ["a", "b"]


def test_a_missing_file_is_not_called_damaged(server, tmp_path):
    (tmp_path / "toy.zip").unlink()
    with pytest.raises(ConnectionError, match="404"):
        ml.load_dataset("toy")


def test_requests_checks_the_certificate_against_its_own_list(server, monkeypatch):
    def send(adapter, request, verify, **_):
        raise OSError(f"verify={verify}")  # True stands for certifi's

    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setattr("requests.adapters.HTTPAdapter.send", send)
    with pytest.raises(ConnectionError, match="verify=True"):
        ml.load_dataset("toy")
