"""Runs a scenario inside a Blender window: a generator that yields seconds to wait."""

import os
import sys
import time
import traceback

import bpy


def play(scenario):
    def step():
        try:
            return next(scenario)
        except StopIteration:
            status = 0
        except BaseException:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        os._exit(status)

    bpy.context.preferences.view.show_splash = False
    bpy.app.timers.register(step, first_interval=0.5, persistent=True)


def window():
    return bpy.context.window_manager.windows[0]


def press(button, **properties):
    """As a click does: invoked, in the window."""
    with bpy.context.temp_override(window=window(), area=window().screen.areas[-1]):
        return button("INVOKE_DEFAULT", **properties)


def until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        yield 0.05


def idle():
    return not window().modal_operators
