"""Shows users' data to the core, and gives answers back in the same form."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from ardnp._core import _Source

Array: TypeAlias = NDArray[np.float64]
Points: TypeAlias = ArrayLike | tuple[ArrayLike, ArrayLike]
Data: TypeAlias = "pd.DataFrame | xr.Dataset | xr.DataArray | Points"
_ARRAYS = (np.ndarray, tuple)


def as_array(values: Any) -> Array:
    if type(values) is np.ndarray and values.dtype == np.float64:
        return values
    given = np.asanyarray(values)
    # NumPy would turn dates into numbers of any unit, and drop imaginary parts.
    if given.dtype.kind in "Mmc":
        raise TypeError(f"arrays must hold real numbers, not {given.dtype}")
    return np.ma.filled(np.ma.asarray(given, dtype=np.float64), np.nan)


def as_seed(seed: int) -> int:
    if not 0 <= seed < 2**64:
        raise ValueError(f"a seed must be from 0 to 2**64 - 1, not {seed}")
    return seed


def _arrow_table(
    names: Iterable[Any], wanted: list[str], column: Callable[[Any], Any], rows: int
) -> Any:
    """Columns that are not wanted stay empty, so that errors can list them."""
    import pandas as pd
    import pyarrow as pa

    def convert(name: Any) -> Any:
        if not _is_among(name, wanted):
            return pa.nulls(rows)
        values = pd.Series(column(name), copy=False)
        if isinstance(values.dtype, pd.SparseDtype):
            values = values.sparse.to_dense()
        if isinstance(values.dtype, np.dtype) and not values.dtype.isnative:
            values = values.astype(values.dtype.newbyteorder())
        typed = values.dtype.kind in "biufmM"
        return pa.array(values if typed else values.astype("string"))

    names = list(names)
    return pa.table([convert(name) for name in names], names=list(map(str, names)))


def _is_among(name: Any, wanted: Iterable[str]) -> bool:
    return str(name).strip().lower() in {each.strip().lower() for each in wanted}


def _refuse_clashes(added: Iterable[str], present: Iterable[Any]) -> None:
    for name in present:
        if _is_among(name, added):
            raise ValueError(f'the data already has "{name}", which the answer needs')


def _by_column(
    names: Sequence[str], outputs: Sequence[str], values: Array
) -> dict[str, Array]:
    return {
        f"{output}_{name}": values[n, ..., o]
        for o, output in enumerate(outputs)
        for n, name in enumerate(names)
    }


class Arrays:
    """Inputs x, or a tuple (x, y)."""

    def __init__(self, data: Any) -> None:
        if isinstance(data, tuple) and len(data) != 2:
            raise TypeError("a tuple of points must be (x, y)")
        x, y = data if isinstance(data, tuple) else (data, None)
        self._x = as_array(x)
        self.source: _Source = (self._x, None if y is None else as_array(y))

    def with_samples(self, _: Any, outputs: Sequence[str], values: Array) -> Array:
        points = self._x.shape[:-1] or self._x.shape
        last = values.shape[2:] if len(outputs) > 1 else ()
        return values.reshape(len(values), *points, *last)

    def with_summaries(
        self, names: Sequence[str], outputs: Sequence[str], values: Array
    ) -> dict[str, Array]:
        rows = self.with_samples(names, outputs, values)
        return {name: rows[n] for n, name in enumerate(names)}

    def chosen(self, rows: list[int], added: Mapping[str, Any]) -> dict[str, Any]:
        x = self._x.reshape(-1, self._x.shape[-1]) if self._x.ndim > 1 else self._x
        return {"x": x[rows]} | {name: np.array(c) for name, c in added.items()}


class Frame:
    """A pandas frame. The named levels of its index count as columns."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        self.source: _Source = self._read

    def _read(self, wanted: list[str]) -> Any:
        frame = self._frame
        levels = [n for n in frame.index.names if n is not None and n not in frame]
        for name in frame.columns[frame.columns.duplicated()]:
            if _is_among(name, wanted):
                raise ValueError(f'the frame has two columns "{name}"')
        return _arrow_table(
            [*levels, *frame.columns],
            wanted,
            lambda n: frame.index.get_level_values(n) if n in levels else frame[n],
            len(frame),
        )

    def with_summaries(
        self, names: Sequence[str], outputs: Sequence[str], values: Array
    ) -> pd.DataFrame:
        return self._joined(self._frame, _by_column(names, outputs, values))

    with_samples = with_summaries

    def chosen(self, rows: list[int], added: Mapping[str, Any]) -> pd.DataFrame:
        return self._joined(self._frame.iloc[rows], added)

    @staticmethod
    def _joined(frame: pd.DataFrame, added: Mapping[str, Any]) -> pd.DataFrame:
        import pandas as pd

        _refuse_clashes(added, frame.columns)
        joined = pd.concat([frame, pd.DataFrame(added, index=frame.index)], axis=1)
        joined.attrs = frame.attrs
        return joined


class Grid:
    """An xarray data set. Its rows are the cells that the wanted variables span."""

    def __init__(self, data: xr.Dataset | xr.DataArray) -> None:
        import xarray as xr

        self._data = data.to_dataset() if isinstance(data, xr.DataArray) else data
        self._sizes: dict[Any, int] = {}
        self.source: _Source = self._read

    def _read(self, wanted: list[str]) -> Any:
        data = self._data
        names = dict.fromkeys([*data.variables, *data.dims])
        used = [data[name] for name in names if _is_among(name, wanted)]
        used.sort(key=lambda variable: -variable.ndim)
        self._sizes = {dim: data.sizes[dim] for each in used for dim in each.dims}
        return _arrow_table(
            names,
            wanted,
            lambda name: data[name].variable.set_dims(self._sizes).values.ravel(),
            int(np.prod(list(self._sizes.values()))),
        )

    def _on_grid(self, values: Array) -> Array:
        return values.reshape(len(values), *self._sizes.values(), -1)

    def _with(self, added: Mapping[str, Array], *first: str) -> xr.Dataset:
        _refuse_clashes([*added, *first], [*self._data.variables, *self._data.dims])
        dims = (*first, *self._sizes)
        return self._data.assign({name: (dims, each) for name, each in added.items()})

    def with_summaries(
        self, names: Sequence[str], outputs: Sequence[str], values: Array
    ) -> xr.Dataset:
        return self._with(_by_column(names, outputs, self._on_grid(values)))

    def with_samples(self, _: Any, outputs: Sequence[str], values: Array) -> xr.Dataset:
        grid = self._on_grid(values)
        added = {f"{name}_sample": grid[..., o] for o, name in enumerate(outputs)}
        return self._with(added, "sample")

    def chosen(self, rows: list[int], added: Mapping[str, Any]) -> xr.Dataset:
        import xarray as xr

        cells = np.unravel_index(rows, tuple(self._sizes.values()))
        at = [xr.Variable("sensor", cell) for cell in cells]
        sites = self._data.isel(dict(zip(self._sizes, at, strict=True)))
        return sites.assign({name: ("sensor", each) for name, each in added.items()})


def wrap(data: Any) -> Arrays | Frame | Grid:
    # First, because the checks below show in the time of a small prediction.
    if isinstance(data, _ARRAYS):
        return Arrays(data)
    # A caller who has not imported a library has none of its objects.
    pandas, xarray = sys.modules.get("pandas"), sys.modules.get("xarray")
    if pandas and isinstance(data, pandas.DataFrame):
        return Frame(data)
    if xarray and isinstance(data, xarray.Dataset | xarray.DataArray):
        return Grid(data)
    if data is None or isinstance(data, str | Mapping):
        kind = type(data).__name__
        raise TypeError(f"expected arrays, a frame or an xarray data set, not {kind}")
    return Arrays(data)
