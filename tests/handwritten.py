"""Digits as a hand might draw them, in a square of side 100 with y upwards."""

import numpy as np


def arc(x, y, wide, tall, start, stop):
    angles = np.radians(np.linspace(start, stop, 14))
    return np.column_stack([x + wide * np.cos(angles), y + tall * np.sin(angles)]).tolist()


STROKES = [
    (0, [arc(50, 50, 25, 40, 90, 450)]),
    (0, [arc(50, 50, 38, 40, 80, 430)]),
    (1, [[[50, 90], [50, 10]]]),
    (1, [[[32, 66], [55, 90], [55, 10]]]),
    (2, [[*arc(48, 70, 22, 20, 170, -35), [25, 10], [78, 10]]]),
    (3, [arc(48, 71, 22, 19, 150, -90) + arc(48, 31, 26, 21, 90, -150)]),
    (4, [[[38, 90], [22, 42], [80, 42]], [[62, 75], [62, 10]]]),
    (4, [[[62, 10], [62, 90], [20, 36], [80, 36]]]),
    (5, [[[74, 90], [32, 90], *arc(47, 35, 27, 25, 130, -145)]]),
    (6, [arc(66, 40, 40, 50, 95, 185) + arc(50, 31, 24, 21, 180, 530)]),
    (7, [[[22, 90], [78, 90], [42, 10]]]),
    (7, [[[25, 90], [72, 90], [45, 10]], [[35, 50], [80, 50]]]),
    (8, [arc(50, 71, 20, 19, -90, 270), arc(50, 31, 25, 21, 90, 450)]),
    (9, [arc(50, 69, 23, 21, 0, 360) + arc(46, 40, 27, 30, 20, -135)]),
    (9, [[*arc(48, 70, 22, 20, 0, 360), [66, 10]]]),
]


def unsteady(strokes, random):
    """The same, slanted, squashed and wobbly, at any size and anywhere."""
    bend = [[random.uniform(0.75, 1.25), random.normal(0, 0.05)], [random.normal(0.04, 0.09), 1]]
    size, place, phase = random.uniform(0.2, 1), random.uniform(0, 50, 2), random.uniform(0, 7, 2)
    wobbled = [line + 2.5 * np.sin(np.fliplr(line) / 14 + phase) for line in map(np.array, strokes)]
    return [line @ bend * size + place for line in wobbled]
