"""Posewright. Imports wait inside the functions, so that `posewright.core` loads without bpy."""

_commands: list[object] = []


def register() -> None:
    import bpy

    from . import operators, panels
    from .addon.cli import main
    from .addon.crowds import watch
    from .addon.settings import preferences, stored, takes
    from .panels import overlay, timeline

    stored.register()
    takes.register()
    for each in (preferences.Preferences, *operators.CLASSES, *panels.CLASSES):
        bpy.utils.register_class(each)
    timeline.register()
    overlay.register()
    watch.register()
    _commands.append(bpy.utils.register_cli_command("posewright", main))


def unregister() -> None:
    import bpy

    from . import operators, panels
    from .addon.crowds import watch
    from .addon.jobs import hits, keys
    from .addon.live import session
    from .addon.settings import preferences, stored, takes
    from .panels import error_plot, overlay, timeline

    session.abandon()
    keys.forget()
    hits.forget()
    bpy.utils.unregister_cli_command(_commands.pop())
    watch.unregister()
    overlay.unregister()
    timeline.unregister()
    error_plot.unregister()
    for each in reversed((preferences.Preferences, *operators.CLASSES, *panels.CLASSES)):
        bpy.utils.unregister_class(each)
    takes.unregister()
    stored.unregister()
