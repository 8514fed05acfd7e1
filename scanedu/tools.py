"""What the chapters trace, draw and time with. The code that they teach is in kernels/, sequential/ and uses/."""

# ruff: noqa: F401

from scanedu.course.quiz import quiz
from scanedu.devices.choice import choose
from scanedu.devices.host import Emulator
from scanedu.devices.probe import gpu_problem
from scanedu.emulator.launching import record, trace
from scanedu.operators import monoid
from scanedu.primitives.chunks import carry_across_chunks
from scanedu.primitives.laws import check_operator
from scanedu.primitives.sorting import sort
from scanedu.primitives.traced import trace_scan
from scanedu.profiler.drawing import profile
from scanedu.timing.cis565 import repeat_cis_565
from scanedu.timing.comparing import compare
from scanedu.timing.counts import (
    bytes_moved,
    cost_of,
    cost_plot,
    cost_table,
    experiment_plot,
    launchers_for,
    traffic_table,
)
from scanedu.timing.crossover import find_crossover
from scanedu.timing.experiments.images import BLUR, TABLE
from scanedu.timing.experiments.models import SELECTIVE, by_loop, selective_inputs
from scanedu.timing.experiments.moving import COLLISIONS, FUSING, GATHER, HISTOGRAM, PACK
from scanedu.timing.experiments.recurrences import RECURRENCE
from scanedu.timing.experiments.scans import BLOCK_SIZES
from scanedu.timing.experiments.segments import TREES, UNEVEN
from scanedu.timing.experiments.sorting import SORT
from scanedu.timing.published import SINGLE_PASS
from scanedu.timing.report import time_experiment, time_scans
from scanedu.timing.roofline import show_roofline
from scanedu.timing.timers import call_seconds, gpu_seconds, hold
from scanedu.timing.worklog import plot_steps, profile_step
from scanedu.widgets.box import drag_a_box
from scanedu.widgets.changes import show_change
from scanedu.widgets.explore import explore
from scanedu.widgets.focus import only_block
from scanedu.widgets.labels import relabel
from scanedu.widgets.pasting import PasteBox
from scanedu.widgets.photos import PhotoPicker, load_photo
from scanedu.widgets.pictures import face, meadow, show_pictures, unevenly_lit_page
from scanedu.widgets.player.animation import animate
from scanedu.widgets.queue import show_queue
from scanedu.widgets.source import show_source
