"""The base operators, each written for ONNX and for torch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Case:
    name: str
    onnx: str
    """In ONNX's text syntax, from the inputs `a`, `b` and `c` to `y`. Empty where it has no such operator."""
    torch: Callable[..., Any]
    """It is given the module and the inputs."""
    shapes: tuple[tuple[int, ...], ...] = ((2, 8, 16, 16),)
    numpy: Callable[..., Array] | None = None
    """The reference, where ONNX's own cannot be."""
    prepare: Callable[..., list[Array]] = lambda *inputs: list(inputs)
    summary: Callable[[Array], Array] = np.asarray
    """What is compared of the result."""

    def inputs(self) -> list[Array]:
        random = np.random.default_rng(0)
        return self.prepare(*(random.standard_normal(shape, np.float32) for shape in self.shapes))


def _f(torch: Any) -> Any:
    return torch.nn.functional


def _plain(name: str, function: str, operator: str = "", **options: Any) -> Case:
    return Case(name, f"y = {operator or name}(a)", lambda t, a: getattr(_f(t), function)(a, **options))


def _pad(mode: str, torch_mode: str) -> Case:
    graph = f'p = Constant<value_ints=[0,0,3,1,0,0,4,2]>() y = Pad<mode="{mode}">(a, p)'
    return Case(mode, graph, lambda t, a: _f(t).pad(a, (1, 2, 3, 4), torch_mode))


def _resize(torch_mode: str, attributes: str) -> Case:
    graph = f"s = Constant<value_floats=[1.0,1.0,2.0,2.0]>() y = Resize<{attributes}>(a, , s)"
    return Case(
        torch_mode, graph, lambda t, a: _f(t).interpolate(a, scale_factor=2, mode=torch_mode), ((1, 2, 6, 6),)
    )


def _algebra(name: str, function: str, *others: tuple[int, ...]) -> Case:
    return Case(
        name,
        "",
        lambda t, *inputs: getattr(t.linalg, function)(*inputs),
        ((32, 32), *others),
        getattr(np.linalg, function),
        _positive_definite,
    )


def _positive_definite(a: Array, *others: Array) -> list[Array]:
    return [a @ a.T / len(a) + np.eye(len(a), dtype=np.float32), *others]


def _with_classes(scores: Array, other: Array) -> list[Array]:
    return [scores, other.argmax(axis=1)]


def _with_variance(a: Array, b: Array, c: Array) -> list[Array]:
    return [a, b, c * c + 0.5]


def _dropped(values: Array) -> Array:
    """Back ends draw other masks. A share of 65,536 draws is 0.2 ± 0.002."""
    return np.array([values.min(), values.max(), (values == 0).mean().round(1)])


def _input_gradient(torch: Any, gradient: Any, weights: Any) -> Any:
    image = gradient.new_zeros(2, 8, 10, 10).requires_grad_()
    return torch.autograd.grad(_f(torch).conv2d(image, weights), image, gradient)[0]


def _block(torch: Any, image: Any, weights: Any, scale: Any) -> Any:
    return _f(torch).batch_norm(_f(torch).conv2d(image, weights), scale, scale, scale, scale).relu()


_IMAGE, _KERNEL, _SCORES = (2, 8, 16, 16), (16, 8, 3, 3), (32, 10)
_WINDOW = "<kernel_shape=[3,3], strides=[2,2]>"

FAMILIES: dict[str, tuple[Case, ...]] = {
    "matrix product": (Case("1024 × 1024", "y = MatMul(a, b)", lambda t, a, b: a @ b, ((1024, 1024),) * 2),),
    "convolution": (
        Case("1-D", "y = Conv(a, b)", lambda t, a, b: _f(t).conv1d(a, b), ((2, 8, 32), (16, 8, 5))),
        Case(
            "2-D",
            "y = Conv<pads=[1,1,1,1], strides=[2,2]>(a, b, c)",
            lambda t, a, b, c: _f(t).conv2d(a, b, c, stride=2, padding=1),
            (_IMAGE, _KERNEL, (16,)),
        ),
        Case("3-D", "y = Conv(a, b)", lambda t, a, b: _f(t).conv3d(a, b), ((1, 3, 4, 8, 8), (4, 3, 3, 3, 3))),
        Case(
            "depthwise",
            "y = Conv<group=8>(a, b)",
            lambda t, a, b: _f(t).conv2d(a, b, groups=8),
            (_IMAGE, (8, 1, 3, 3)),
        ),
        Case("gradient", "y = ConvTranspose(a, b)", _input_gradient, ((2, 4, 8, 8), (4, 8, 3, 3))),
    ),
    "linear": (
        Case(
            "with bias",
            "y = Gemm<transB=1>(a, b, c)",
            lambda t, a, b, c: _f(t).linear(a, b, c),
            ((32, 64), (48, 64), (48,)),
        ),
    ),
    "pooling": (
        _plain("max", "max_pool2d", f"MaxPool{_WINDOW}", kernel_size=3, stride=2),
        _plain("average", "avg_pool2d", f"AveragePool{_WINDOW}", kernel_size=3, stride=2),
        _plain("global", "adaptive_avg_pool2d", "GlobalAveragePool", output_size=1),
    ),
    "padding": (_pad("constant", "constant"), _pad("reflect", "reflect"), _pad("edge", "replicate")),
    "losses": (
        Case(
            "cross entropy",
            "y = SoftmaxCrossEntropyLoss(a, b)",
            lambda t, a, b: _f(t).cross_entropy(a, b),
            (_SCORES, _SCORES),
            prepare=_with_classes,
        ),
        Case(
            "negative log likelihood",
            "y = NegativeLogLikelihoodLoss(a, b)",
            lambda t, a, b: _f(t).nll_loss(a, b),
            (_SCORES, _SCORES),
            prepare=_with_classes,
        ),
        Case(
            "squared error",
            "d = Sub(a, b) s = Mul(d, d) y = ReduceMean<keepdims=0>(s)",
            lambda t, a, b: _f(t).mse_loss(a, b),
            (_SCORES, _SCORES),
        ),
    ),
    "normalisation": (
        Case(
            "batch",
            "y = BatchNormalization(a, c, b, b, c)",
            lambda t, a, b, c: _f(t).batch_norm(a, b, c, c, b),
            (_IMAGE, (8,), (8,)),
            prepare=_with_variance,
        ),
        Case(
            "layer",
            "y = LayerNormalization(a, b, c)",
            lambda t, a, b, c: _f(t).layer_norm(a, (16,), b, c),
            (_IMAGE, (16,), (16,)),
        ),
        Case(
            "instance",
            "y = InstanceNormalization(a, b, c)",
            lambda t, a, b, c: _f(t).instance_norm(a, weight=b, bias=c),
            (_IMAGE, (8,), (8,)),
        ),
    ),
    "activations": (
        _plain("Relu", "relu"),
        _plain("LeakyRelu", "leaky_relu"),
        _plain("Sigmoid", "sigmoid"),
        _plain("Tanh", "tanh"),
        _plain("Gelu", "gelu"),
        _plain("Softmax", "softmax", dim=-1),
    ),
    "dropout": (
        _plain("inference", "dropout", "Dropout", training=False),
        Case(
            "training",
            "r = Constant<value_float=0.2>() t = Constant<value=bool{1}>() y = Dropout<seed=1>(a, r, t)",
            lambda t, a: _f(t).dropout(a, 0.2),
            ((256, 256),),
            prepare=lambda a: [np.ones_like(a)],
            summary=_dropped,
        ),
    ),
    "interpolation": (
        _resize("nearest", 'coordinate_transformation_mode="asymmetric", nearest_mode="floor"'),
        _resize("bilinear", 'mode="linear"'),
        _resize("bicubic", 'mode="cubic"'),
    ),
    "BLAS": (
        Case("dot", "y = MatMul(a, b)", lambda t, a, b: a.dot(b), ((256,), (256,))),
        Case("gemv", "y = MatMul(a, b)", lambda t, a, b: a.mv(b), ((48, 64), (64,))),
        Case(
            "gemm",
            "y = Gemm<alpha=2.0, beta=0.5, transA=1>(a, b, c)",
            lambda t, a, b, c: c.addmm(a.T, b, alpha=2, beta=0.5),
            ((64, 32), (64, 48), (32, 48)),
        ),
        Case("batched gemm", "y = MatMul(a, b)", lambda t, a, b: a.bmm(b), ((4, 16, 32), (4, 32, 24))),
    ),
    "linear algebra": (
        Case("norm", "y = ReduceL2<keepdims=0>(a)", lambda t, a: t.linalg.norm(a), ((32, 32),)),
        Case("determinant", "y = Det(a)", lambda t, a: a.det(), ((3, 6, 6),)),
        _algebra("solve", "solve", (32, 4)),
        _algebra("inverse", "inv"),
        _algebra("Cholesky", "cholesky"),
        _algebra("eigenvalues", "eigvalsh"),
        _algebra("singular values", "svdvals"),
    ),
    "fusion": (
        Case(
            "convolution, normalisation and Relu",
            "v = Conv(a, b) n = BatchNormalization(v, c, c, c, c) y = Relu(n)",
            _block,
            (_IMAGE, _KERNEL, (16,)),
            prepare=_with_variance,
        ),
    ),
}
