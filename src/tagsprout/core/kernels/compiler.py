"""Numba's compiler, less the work that kernels do not need, which is about half of it.

A kernel is compiled once, to LLVM's unoptimised code. Only one that Python calls is optimised and
turned into machine code, together with those that it calls, where Numba does this for each and
again in every caller. A kernel that makes no array counts no references.

The results are those of `numba.njit`. These subclasses change nothing for other users of Numba,
but they override what it does not promise to keep. So they are used only with the versions that
`tests/core/test_kernels.py` has passed on.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core import (
    caching,
    cgutils,
    codegen,
    compiler,
    ir,
    ir_utils,
    lowering,
    typed_passes,
    untyped_passes,
)
from numba.core.compiler_machinery import register_pass
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

# The expressions that at most give views of arrays that are already there.
_BORROWING = {
    *("getitem", "static_getitem", "getattr", "build_tuple", "cast"),
    *("getiter", "iternext", "pair_first", "exhaust_iter"),
}


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A function as Python calls it. Other kernels see its `_Body`."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, {}, {"nopython": True, **options}, _WrapperPipeline)

    def enable_caching(self) -> None:
        self._cache = _KernelCache(self.py_func)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(_body_of(self.py_func, self.targetoptions["error_model"]))


class _KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """That of `cache=True`, which also loads the whole compiler, and SciPy's BLAS with it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


class _WrapperPipeline(compiler.CompilerBase):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        bodies, arguments = _body_of(function, self.state.flags.error_model), self.state.args
        bodies.compile(arguments)
        body = bodies.overloads[arguments]
        context, described = body.target_context, (body.fndesc, body.environment)
        library = _MachineCode(context.codegen(), body.library.name)
        library.enable_object_caching()
        library.add_linking_library(body.library)
        with context.push_code_library(library):
            context.create_cpython_wrapper(
                library, *described, body.call_helper, self.state.flags.release_gil
            )
        entry = context.get_executable(library, *described)
        return body._replace(library=library, entry_point=entry, metadata=None)


class _UnoptimisedCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        # Numba would make a copy to mark so, for callers to share.
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = llvm.Linkage.linkonce_odr
        self._finalized = True


class _MachineCode(codegen.JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, wrapper: Any) -> None:
        """Python's wrapper is long and has no loop, so it is left as it is."""
        for function in wrapper.functions:
            if not function.is_declaration:
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(wrapper)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        # Our inner loops are short, so copies of their bodies gain nothing.
        tuning.loop_unrolling = tuning.loop_interleaving = tuning.slp_vectorization = False
        tuning.loop_vectorization = True
        builder = llvm.create_pass_builder(self.codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class _Body(CPUDispatcher):  # type: ignore[misc]
    """A function's code for each signature, to be linked into its callers."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # A counter is first typed as the constant that it starts from, and would be compiled so.
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)

    def add_overload(self, compiled: Any) -> None:
        # It has no entry point, so its library stands in as the key that callers look up.
        key = compiled.library
        self.overloads[compiled.signature.args] = compiled._replace(entry_point=key)
        self.targetctx.insert_user_function(key, compiled.fndesc, [compiled.library])
        # Or a caller would cache this before Python's wrapper has added the dtypes that it returns.
        compiled.environment._memo.pop(compiled.fndesc.env_name, None)


@cache
def _body_of(function: Callable[..., Any], error_model: str) -> _Body:
    return _Body(function, {}, {"nopython": True, "error_model": error_model}, _BodyPipeline)


class _BodyPipeline(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        [pipeline] = super().define_pipelines()
        needless = {
            typed_passes.NopythonRewrites,  # It fuses array expressions.
            typed_passes.IRLegalization,  # `_BodyLowering` does it where references are counted.
            typed_passes.AnnotateTypes,
        }
        if not any(map(inspect.iscode, self.state.func_id.code.co_consts)):
            needless.add(untyped_passes.InlineClosureLikes)
        pipeline.passes = [
            (_BodyLowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
            if step not in needless
        ]
        return [pipeline]


class _ShortLower(lowering.Lower):  # type: ignore[misc]
    """Reads or writes an element in five instructions, where Numba leaves LLVM thirty to tidy."""

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, sig: Any) -> Any:
        if not (address := self._address(array, index)):
            return super().lower_getitem(kind, expression, array, index, sig)
        value = self.context.unpack_value(self.builder, sig.return_type, address)
        return self.context.cast(self.builder, value, sig.return_type, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, sig: Any) -> Any:
        if not (address := self._address(array, index)):
            return super().lower_setitem(array, index, value, sig)
        kind = sig.args[0].dtype
        return self.context.pack_value(self.builder, kind, self._cast_var(value, kind), address)

    def _address(self, array: Any, index: Any) -> Any:
        """Of an element of a contiguous array. For any other subscript it is None."""
        kind, subscript = self.typeof(array.name), self.typeof(index.name)
        axes = tuple(subscript) if isinstance(subscript, types.BaseTuple) else (subscript,)
        if (
            self.context.enable_boundscheck
            or not isinstance(kind, types.Array)
            or (kind.layout, kind.aligned, kind.ndim) != ("C", True, len(axes))
            or not all(isinstance(axis, types.Integer) for axis in axes)
        ):
            return None
        builder, model = self.builder, self.context.data_model_manager[kind]
        fields, given = self.loadvar(array.name), self.loadvar(index.name)
        places = [given] if axes[0] is subscript else cgutils.unpack_tuple(builder, given)
        offset = None
        for number, (place, axis) in enumerate(zip(places, axes, strict=True)):
            at = self.context.cast(builder, place, axis, types.intp)
            size = builder.extract_value(fields, [model.get_field_position("shape"), number])
            if axis.signed:
                from_end = builder.icmp_signed("<", at, at.type(0))
                at = builder.select(from_end, builder.add(at, size), at)
            offset = at if offset is None else builder.add(builder.mul(offset, size), at)
        return builder.gep(model.get(builder, fields, "data"), [offset])


@register_pass(mutates_CFG=True, analysis_only=False)
class _BodyLowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "kernel_lowering"
    lowering_class = _ShortLower

    def run_pass(self, state: Any) -> bool:
        models, flags = state.targetctx.data_model_manager, state.flags
        makes = any(models[kind].contains_nrt_meminfo() for kind in _made_types(state))
        if makes:
            ir_utils.check_and_legalize_ir(state.func_ir, flags)  # It says where to let go of each.
        else:
            state.targetctx = state.targetctx.subtarget(enable_nrt=False)
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        state.library = _UnoptimisedCode(state.targetctx.codegen(), state.func_id.func_qualname)
        return super().run_pass(state)


def _made_types(state: Any) -> Iterator[Any]:
    """The types of all that a function may make, copy or hand on. An array as an index copies."""
    yield state.return_type
    for line in (line for block in state.func_ir.blocks.values() for line in block.body):
        if isinstance(line, ir.SetItem | ir.StaticSetItem):
            yield state.typemap[line.value.name]
        elif isinstance(line, ir.Assign) and isinstance(line.value, ir.Expr):
            if line.value.op not in _BORROWING:
                yield state.typemap[line.target.name]
            elif line.value.op == "getitem":
                yield state.typemap[line.value.index.name]
