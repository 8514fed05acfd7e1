"""Say which device will be used, and why. If that is not a GPU, say what would change it."""

from argparse import ArgumentParser, Namespace

from scanedu.devices.choice import named_device
from scanedu.devices.gpu import Gpu
from scanedu.devices.probe import gpu_problem, versions


def add_arguments(parser: ArgumentParser) -> None:
    """It has none."""


def _webgpu() -> str:
    from scanedu.webgpu.adapters import AdapterError
    from scanedu.webgpu.choice import native_adapter

    try:
        facts = native_adapter().facts
    except AdapterError as error:
        return f"none. {error}"
    use = "only if asked, with --device webgpu" if facts.is_software else "where there is no CUDA GPU"
    return f"{facts.name}. `python -m scanedu run` uses it {use}."


def run(options: Namespace) -> None:
    print(", ".join(f"{name} {version}" for name, version in versions().items()))
    named, problem = named_device(None), gpu_problem()
    if problem:
        print(f"GPU:    none that works. {problem.cause}\nCure:   {problem.cure}")
    else:
        print("GPU:    {}, compute capability {}.{}. A test kernel ran on it.".format(Gpu().card, *Gpu().capability))
    print(f"WebGPU: {_webgpu()}")
    if named:
        print(f"Device: {named}, because SCANEDU_DEVICE says so.")
        if problem and named == "gpu":
            print("        Every call will fail until the GPU works, or that is unset.")
    elif problem:
        print("Device: emulator, or for a large job the CPU's loop. All but GPU timing works.")
    else:
        print("Device: gpu")
