import subprocess
import sys

import pytest

from dimred_lib.widgets._runtime.widget import ExplorerWidget

SHUTDOWN_SCRIPT = """
import threading
from dimred_lib.widgets._runtime.widget import ExplorerWidget

def render_frame(indices):
    threading.main_thread().join()
    print("rendered")
    raise NameError

widget = ExplorerWidget(render_frame)
widget.send = lambda *response: print("sent")
request = {"id": "a", "indices": [0]}
threading.Thread(target=widget._handle_request, args=(widget, request, [])).start()
"""


def test_retried_request_receives_the_cached_response():
    rendered_indices, responses = [], []
    widget = ExplorerWidget(lambda indices: rendered_indices.append(indices) or b"jpeg")
    widget.send = lambda *response: responses.append(response)
    for request_id in "aab":
        widget._handle_request(widget, {"id": request_id, "indices": [request_id]}, [])
    assert rendered_indices == [["a"], ["b"]]
    assert responses == [({"id": request_id}, [b"jpeg"]) for request_id in "aab"]


@pytest.mark.slow
def test_no_response_is_sent_after_the_main_thread_exits():
    output = subprocess.check_output([sys.executable, "-c", SHUTDOWN_SCRIPT], text=True)
    assert output == "rendered\n"
