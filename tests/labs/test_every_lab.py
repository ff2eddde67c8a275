"""Every lab of the course, with its real widgets moved as a reader would move them."""

import importlib
import pkgutil
from types import SimpleNamespace

import ipywidgets as w
import numpy as np
import pytest

import mossae_lab.labs
from mossae_lab.data.loading import load_dataset
from mossae_lab.labs.frame import Lab
from mossae_lab.labs.parts.listing import with_own_names
from tests.labs.results import RESULTS

MOST_STEPS = 20  # test_answers.py trains the presets in full


def _shortened(preset):
    return {**preset, "steps": min(preset["steps"], MOST_STEPS)} if "steps" in preset else preset


def _with_few_test_images(source):
    data = load_dataset(source)
    return data[~data.is_test | (data.is_test.cumsum() % max(data.is_test.sum() // 200, 1) == 0)]


def _labs():
    for module in pkgutil.iter_modules(mossae_lab.labs.__path__, "mossae_lab.labs."):
        for thing in vars(importlib.import_module(module.name)).values():
            is_lab = isinstance(thing, type) and issubclass(thing, Lab) and hasattr(thing, "title")
            if is_lab and thing.__module__ == module.name:
                yield thing


@pytest.fixture(scope="module", params=list(_labs()), ids=lambda lab: lab.__name__)
def opened(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("lab"))
        patch.setattr("mossae_lab.models.networks.training.MIN_STEPS", 20)
        patch.setattr(request.param, "opening_steps", min(request.param.opening_steps, MOST_STEPS))
        presets = {name: _shortened(preset) for name, preset in request.param.presets.items()}
        patch.setattr(request.param, "presets", presets)
        for module in ("mossae_lab", "mossae_lab.labs.parts.engine"):
            patch.setattr(f"{module}.load_dataset", _with_few_test_images)
        lab = request.param(n_train=200)
        yield lab
        lab.close()


def _ends(widget):
    if isinstance(widget, w.Checkbox | w.ToggleButton):
        return [not widget.value]
    if isinstance(widget, w.SelectionSlider):
        return [widget.options[0][1], widget.options[-1][1]]
    if isinstance(widget, w.Dropdown):
        return [value for _, value in widget.options]
    return [widget.min, widget.max] if hasattr(widget, "max") else []


def _pictures(lab):
    return {name: (screen.title, screen.content) for name, screen in lab.screens.items()}


def test_opens_with_every_panel_drawn(opened):
    assert all(title and content for title, content in _pictures(opened).values())
    assert opened.view.error.value == ""


def test_every_control_at_its_ends(opened):
    for name, widget in opened.widgets.items():
        start = getattr(widget, "value", None)
        for value in _ends(widget):
            if value != widget.value:
                widget.value = value
                opened.wait().advance(2)  # each raises the lab's error, if it has one
                assert getattr(opened.values, name) == value
        if isinstance(widget, w.Button):
            widget.click()
        else:
            widget.value = start
        opened.wait()


def test_every_preset(opened):
    seen = []
    for name, button in opened.view.presets.items():
        button.click()
        opened.wait()
        for control, value in opened.presets[name].items():
            if control != "steps":
                assert (vars(opened.values) | {"dataset": opened.dataset})[control] == value
        assert _pictures(opened) not in seen, f"{name} shows the same as another preset"
        seen.append(_pictures(opened))


def test_clicks_step_and_reset(opened):
    for panel in opened.listens:
        opened.click(panel, 0.5, 0.5, index=0)
    opened.view.reset.click()
    assert opened.wait().steps_taken == 0
    if type(opened).training is not Lab.training:
        before = _pictures(opened), opened.view.status.value
        opened.view.step.click()
        assert opened.wait().steps_taken == opened.steps_per_frame
        assert (_pictures(opened), opened.view.status.value) != before


def test_show_as_code_gives_what_the_lab_shows(opened):
    opened.view.show_code.value = True
    assert "import mossae_lab" in opened.wait().view.code.value
    exec(with_own_names(opened.as_code()), names := {})
    assert not {"data", "train", "test"} & names.keys(), "pasting would replace the lesson's"
    from_code, from_lab = RESULTS[type(opened).__name__](SimpleNamespace(**names), opened)
    assert np.size(from_lab) > 0
    np.testing.assert_allclose(from_code, from_lab, rtol=1e-3, atol=1e-5)


def test_the_picker_swaps_the_data(opened):
    for name in {"digits", "clipart"} & set(opened.datasets) - {opened.dataset}:
        before = _pictures(opened)
        opened.view.picker.value = name
        assert opened.wait().dataset == name
        assert _pictures(opened) != before
