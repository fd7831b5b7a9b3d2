"""The renderer's compiled loops: each solid is tested against the pixels of its bounding rectangle.

The codes of shapes and patterns are here, as they are compiled into the loops.
"""

from __future__ import annotations

import math

import numpy as np
from numba import float32

from avlen_core.kernels import njit
from avlen_core.types import Array

BOX, CYLINDER, ELLIPSOID = range(3)
PLAIN, PLANKS, TILES, STRIPES, SPECKLE, GLOW = range(6)

_NEAR = 0.02
_FAR = 1e6
_kernel = njit(fastmath=True, error_model="numpy")
_inlined = njit(fastmath=True, error_model="numpy", inline="always")


@_kernel
def turn_rays(rays: Array, cos: float, sin: float) -> Array:
    """Rays in the house's frame. No component is zero, so that each can be inverted."""
    turned = np.empty_like(rays)
    for row in range(rays.shape[1]):
        for column in range(rays.shape[2]):
            x, y, z = rays[0, row, column], rays[1, row, column], rays[2, row, column]
            for axis, value in enumerate((cos * x - sin * y, sin * x + cos * y, 1.0 * z)):
                turned[axis, row, column] = value if abs(value) > 1e-7 else 1e-7
    return turned


@_kernel
def _screen_bounds(box: Array, projection: Array, corners: Array) -> tuple[float, ...]:
    """(u0, v0, u1, v1, nearest depth) of the part of an eye-centred box in front of the eye."""
    nearest, farthest = _FAR, -_FAR
    for corner in range(8):
        x, y, z = box[3 * (corner & 1)], box[1 + 3 * (corner >> 1 & 1)], box[2 + 3 * (corner >> 2)]
        for k in range(3):
            corners[corner, k] = projection[k, 0] * x + projection[k, 1] * y + projection[k, 2] * z
        nearest, farthest = min(nearest, corners[corner, 2]), max(farthest, corners[corner, 2])
    u0, v0, u1, v1 = _FAR, _FAR, -_FAR, -_FAR
    if farthest < _NEAR:
        return u0, v0, u1, v1, nearest
    for a in range(8):
        if corners[a, 2] >= _NEAR:
            u, v = corners[a, 0] / corners[a, 2], corners[a, 1] / corners[a, 2]
            u0, v0, u1, v1 = min(u0, u), min(v0, v), max(u1, u), max(v1, v)
            continue
        for b in (a ^ 1, a ^ 2, a ^ 4):
            if corners[b, 2] >= _NEAR:
                share = (_NEAR - corners[a, 2]) / (corners[b, 2] - corners[a, 2])
                u = (corners[a, 0] + share * (corners[b, 0] - corners[a, 0])) / _NEAR
                v = (corners[a, 1] + share * (corners[b, 1] - corners[a, 1])) / _NEAR
                u0, v0, u1, v1 = min(u0, u), min(v0, v), max(u1, u), max(v1, v)
    return u0, v0, u1, v1, nearest


@_kernel
def _windows(boxes: Array, projection: Array, width: int, height: int) -> tuple[Array, Array]:
    """(solid, left, top, right, bottom) of each eye-centred box in view, and its nearest depth."""
    # Most solids lie wholly beyond the view's left or right side, which is cheap to tell.
    across, _, ahead = projection
    sides = across + ahead, float32(width) * ahead - across
    corners = np.empty((8, 3), np.float32)
    windows = np.empty((len(boxes), 5), np.int32)
    nearest = np.empty(len(boxes), np.float32)
    count = 0
    for solid in range(len(boxes)):
        from_left, from_right = float32(0), float32(0)
        for k in range(3):
            low, high = boxes[solid, k], boxes[solid, k + 3]
            from_left += max(sides[0][k] * low, sides[0][k] * high)
            from_right += max(sides[1][k] * low, sides[1][k] * high)
        if min(from_left, from_right) < 0:
            continue
        u0, v0, u1, v1, nearest[count] = _screen_bounds(boxes[solid], projection, corners)
        left, top = math.ceil(max(u0 - 0.01, 0.0)), math.ceil(max(v0 - 0.01, 0.0))
        right = math.floor(min(u1 + 0.01, width - 1.0))
        bottom = math.floor(min(v1 + 0.01, height - 1.0))
        if left <= right and top <= bottom:
            for k, value in enumerate((solid, left, top, right, bottom)):
                windows[count, k] = value
            count += 1
    return windows[:count], nearest[:count]


@_inlined
def _through_box(
    box: tuple[float, ...], inverse: Array, row: int, column: int
) -> tuple[float, float]:
    """The depths at which a pixel's ray enters and leaves an eye-centred box."""
    x0, y0, z0, x1, y1, z1 = box
    ix, iy, iz = inverse[0, row, column], inverse[1, row, column], inverse[2, row, column]
    enter = max(min(x0 * ix, x1 * ix), min(y0 * iy, y1 * iy), min(z0 * iz, z1 * iz))
    leave = min(max(x0 * ix, x1 * ix), max(y0 * iy, y1 * iy), max(z0 * iz, z1 * iz))
    return enter, leave


@_kernel
def cast(
    shape: Array, extent: Array, eye: Array, projection: Array, rays: Array
) -> tuple[Array, Array]:
    """(H, W) depth, 0 where nothing is hit, and (H, W) index of the solid hit, or -1."""
    _, height, width = rays.shape
    depth = np.full((height, width), _FAR, np.float32)
    hit = np.full((height, width), -1, np.int32)
    inverse = float32(1) / rays
    boxes = np.empty_like(extent)
    for solid in range(len(shape)):
        for k in range(6):
            boxes[solid, k] = extent[solid, k] - eye[k % 3]
    windows, nearest = _windows(boxes, projection, width, height)
    # Near solids go first, so that one comparison rejects most pixels of far round ones.
    for index in np.argsort(nearest):
        solid, left, top, right, bottom = windows[index]
        x0, y0, z0, x1, y1, z1 = boxes[solid]
        box, near = (x0, y0, z0, x1, y1, z1), nearest[index]
        if shape[solid] == BOX:
            # With no branch in it, this loop runs in SIMD.
            for row in range(np.uint32(top), np.uint32(bottom + 1)):
                for column in range(np.uint32(left), np.uint32(right + 1)):
                    enter, leave = _through_box(box, inverse, row, column)
                    before = depth[row, column]
                    met = (enter > _NEAR) & (enter <= leave + float32(1e-5))
                    shows = met & (before > near) & (before > enter)
                    depth[row, column] = enter if shows else before
                    hit[row, column] = solid if shows else hit[row, column]
            continue
        for row in range(np.uint32(top), np.uint32(bottom + 1)):
            for column in range(np.uint32(left), np.uint32(right + 1)):
                if depth[row, column] <= near:
                    continue
                enter, leave = _through_box(box, inverse, row, column)
                if enter > leave + float32(1e-5):
                    continue
                ball = 0.0 if shape[solid] == CYLINDER else 1.0
                # Scaled so that the solid is the unit cylinder or the unit ball.
                ox, oy = (x0 + x1) / (x1 - x0), (y0 + y1) / (y1 - y0)
                oz = ball * (z0 + z1) / (z1 - z0)
                dx = 2.0 * rays[0, row, column] / (x1 - x0)
                dy = 2.0 * rays[1, row, column] / (y1 - y0)
                dz = ball * 2.0 * rays[2, row, column] / (z1 - z0)
                a, b = dx * dx + dy * dy + dz * dz, ox * dx + oy * dy + oz * dz
                square = b * b - a * (ox * ox + oy * oy + oz * oz - 1.0)
                if square < 0:
                    continue
                enter = max(enter, float32((b - math.sqrt(square)) / a))
                if enter > min(leave, (b + math.sqrt(square)) / a):
                    continue
                if _NEAR < enter < depth[row, column]:
                    depth[row, column] = enter
                    hit[row, column] = solid
    return np.where(hit < 0, float32(0), depth), hit


@_kernel
def _noise(i: int, j: int) -> float:
    """A hash of two whole numbers, from 0 to 1."""
    return ((i * 73856093 ^ j * 19349663) * 2654435761 >> 13 & 255) / 255.0


@_inlined
def pattern_brightness(pattern: int, u: float, v: float) -> float:
    """Brightness of a pattern at surface coordinates measured in periods."""
    if pattern == PLANKS:
        board = math.floor(u * 2)
        return 0.84 + 0.2 * _noise(board, math.floor(v * 0.25 + 0.37 * board))
    if pattern == TILES:
        return 0.78 if min(u - math.floor(u), v - math.floor(v)) < 0.07 else 1.0
    if pattern == STRIPES:
        return 0.8 + 0.22 * _noise(math.floor(u * 2), 1)
    if pattern == SPECKLE:
        return 0.91 + 0.12 * _noise(math.floor(u * 9), math.floor(v * 9))
    return 1.0


@_kernel
def shade(
    shape: Array,
    extent: Array,
    albedo: Array,
    pattern: Array,
    period: Array,
    room: Array,
    lamps: Array,
    eye: Array,
    rays: Array,
    depth: Array,
    hit: Array,
) -> Array:
    """(H, W, 3) colour under ambient light and the lamp of each solid's room."""
    colour = np.zeros((*depth.shape, 3), np.uint8)
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            if hit[row, column] < 0:
                continue
            s = np.uint32(hit[row, column])
            x = eye[0] + depth[row, column] * rays[0, row, column]
            y = eye[1] + depth[row, column] * rays[1, row, column]
            z = eye[2] + depth[row, column] * rays[2, row, column]
            hx, hy = (extent[s, 3] - extent[s, 0]) / 2, (extent[s, 4] - extent[s, 1]) / 2
            hz = (extent[s, 5] - extent[s, 2]) / 2
            px, py, pz = x - extent[s, 0] - hx, y - extent[s, 1] - hy, z - extent[s, 2] - hz
            gap_x, gap_y, gap_z = hx - abs(px), hy - abs(py), hz - abs(pz)
            nx, ny, nz = 0.0, 0.0, 0.0
            if shape[s] == BOX and gap_x < min(gap_y, gap_z):
                nx = px
            elif shape[s] == BOX and gap_y < gap_z:
                ny = py
            elif shape[s] == BOX or (shape[s] == CYLINDER and gap_z < 1e-4):
                nz = pz
            else:
                nx, ny = px / hx**2, py / hy**2
                nz = 0.0 if shape[s] == CYLINDER else pz / hz**2
            u, v = (x, y) if nx == 0 and ny == 0 else (x + y, z)
            r = np.uint32(room[s])
            lx, ly, lz = lamps[r, 0] - x, lamps[r, 1] - y, lamps[r, 2] - z
            span = lx * lx + ly * ly + lz * lz
            scale = 1 / math.sqrt(nx * nx + ny * ny + nz * nz + 1e-12)
            facing = max(nx * lx + ny * ly + nz * lz, 0.0) * scale / math.sqrt(span + 1e-6)
            light = 0.5 + (0.05 * abs(nx) + 0.06 * nz) * scale + 0.5 * facing / (1 + 0.05 * span)
            light *= pattern_brightness(pattern[s], u / period[s], v / period[s])
            for k in range(3):
                lit = 1.0 if pattern[s] == GLOW else light * lamps[r, 3 + k]
                colour[row, column, k] = min(255.0, 255 * albedo[s, k] * lit)
    return colour
