"""Every device of Monado or WiVRn, through `XR_MNDX_xdev_space`, whose types pyopenxr lacks."""

import ctypes
from ctypes import byref, c_char, c_int, c_uint32, c_uint64, c_void_p
from typing import Any

import xr

XDEV_SPACE = "XR_MNDX_xdev_space"
_FIRST_TYPE = 1000444000
_MOST_DEVICES = 64


def _struct(number: int, *fields: tuple[Any, Any]) -> Any:
    """An OpenXR structure of the extension's type `number`, from each field's type and value."""
    layout = [("type", c_int), ("next", c_void_p)]
    layout += [(f"field{index}", kind) for index, (kind, _) in enumerate(fields)]
    structure = type("Structure", (ctypes.Structure,), {"_fields_": layout})
    return structure(_FIRST_TYPE + number, None, *(value for _, value in fields))


def device_spaces(instance: Any, session: Any) -> dict[str, Any]:
    """A space for each device that has a pose, named `tracker:SERIAL`."""

    def call(name: str, *arguments: Any) -> None:
        address = xr.get_instance_proc_addr(instance, name)
        signature = ctypes.CFUNCTYPE(c_int, *[c_void_p] * len(arguments))
        result = xr.check_result(xr.Result(ctypes.cast(address, signature)(*arguments)))
        if result.is_exception():
            raise result

    devices, count, ids = c_void_p(), c_uint32(), (c_uint64 * _MOST_DEVICES)()
    call("xrCreateXDevListMNDX", session, byref(_struct(2)), byref(devices))
    call("xrEnumerateXDevsMNDX", devices, _MOST_DEVICES, byref(count), ids)
    spaces = {}
    for device in ids[: count.value]:
        about = _struct(4, (c_char * 256, b""), (c_char * 256, b""), (c_uint32, 0))
        call(
            "xrGetXDevPropertiesMNDX", devices, byref(_struct(3, (c_uint64, device))), byref(about)
        )
        if about.field2:
            space = xr.Space()
            info = _struct(5, (c_void_p, devices), (c_uint64, device), (xr.Posef, xr.Posef()))
            call("xrCreateXDevSpaceMNDX", session, byref(info), byref(space))
            spaces[f"tracker:{about.field1.decode(errors='replace')}"] = space
    return spaces
