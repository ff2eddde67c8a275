from contextlib import closing

from mossae_lab.labs.kernel_elm import BoundaryLab


def test_only_the_reader_removes_the_readers_points():
    with closing(BoundaryLab()) as lab:
        lab.click("plane", 0.5, -1.25).apply("Too narrow").reset()
        assert len(lab.wait().y) == 41 and lab.X[-1].tolist() == [0.5, -1.25]
        assert len(lab.apply("From scratch").y) == 2 and len(lab.apply("Too wide").y) == 41
        lab.widgets["clear"].click()
        assert len(lab.wait().y) == 40
