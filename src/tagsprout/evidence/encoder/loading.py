"""Finds an encoder in a folder or on Hugging Face. Nothing else in Tagsprout uses the network.

No code of the model's is run, and we read the weights ourselves, from safetensors alone, so that
nothing in its files can point the loader at a pickle.
"""

import importlib.util
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tagsprout.core.errors import TagsproutError
from tagsprout.evidence.encoder.vectors import Encoder

DEFAULT_ENCODER = "FacebookAI/xlm-roberta-base"
DEPTH = 2 / 3  # The share of the layers that are run.

_CONFIG = "config.json"
_WEIGHTS = "model*.safetensors"
_TOKENIZER = ("*token*.json", "vocab.*", "merges.txt", "*.model")
_USE_ANOTHER = f"Use a BERT-like encoder with safetensors weights, such as {DEFAULT_ENCODER}."

logger = logging.getLogger(__name__)


def require_extra() -> None:
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise TagsproutError(
            "`encoder=` needs PyTorch and transformers, which are not installed.",
            'Run `pip install ".[encoder]"` in the source folder.',
        )


def architecture(name: str) -> str:
    """The encoder's kind and size, found without downloading its weights."""
    require_extra()
    path = _folder(name, (_CONFIG,)) / _CONFIG
    try:
        config = json.loads(path.read_bytes())
        return f"{config['model_type']}, {config['vocab_size']} pieces, {_width(config)} wide"
    except (OSError, ValueError, KeyError, TypeError) as error:
        cause = f"The encoder {name} has no {_CONFIG} that describes a text model."
        raise TagsproutError(cause, _USE_ANOTHER) from error


def _width(config: dict[str, int]) -> int:
    return config.get("hidden_size") or config["dim"]


def load_encoder(name: str) -> Encoder:
    architecture(name)
    folder = _folder(name, (_WEIGHTS, _CONFIG, *_TOKENIZER))
    if not any(folder.glob(_WEIGHTS)):
        cause = f"The encoder {name} has no safetensors weights, and pickled ones can run code."
        raise TagsproutError(cause, _USE_ANOTHER)
    try:
        with _quiet_transformers():
            return _load(folder)
    except Exception as error:  # Its libraries raise many kinds for a bad file, this one too.
        cause = f"Cannot load the encoder {name}: {str(error).partition(chr(10))[0].rstrip('.')}."
        remedy = f"If its files are damaged, copy or download them again. {_USE_ANOTHER}"
        raise TagsproutError(cause, remedy) from error


def _load(folder: Path) -> Encoder:
    import torch
    import transformers
    from safetensors.torch import load_file

    local = {"trust_remote_code": False, "local_files_only": True}
    if "auto_map" in json.loads((folder / _CONFIG).read_bytes()):
        raise ValueError("it needs code of its own, which we never run")
    config = transformers.AutoConfig.from_pretrained(folder, **local)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, add_prefix_space=True, **local)
    marks = (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id)
    if config.is_encoder_decoder or None in (*marks, tokenizer.unk_token_id):
        raise ValueError("it is not a BERT-like encoder")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("its tokenizer's files are missing")
    config.num_hidden_layers = max(1, round(config.num_hidden_layers * DEPTH))
    weights = {k: v for path in sorted(folder.glob(_WEIGHTS)) for k, v in load_file(path).items()}
    # Half precision is four times as fast on a processor that has it, and far slower elsewhere.
    half = torch.cpu.get_capabilities().get("avx512_bf16")
    network, loaded = transformers.MODEL_MAPPING[type(config)].from_pretrained(
        None,
        config=config,
        state_dict=weights,
        dtype=torch.bfloat16 if half else torch.float32,
        attn_implementation="eager",
        output_loading_info=True,
    )
    if any(not key.startswith("pooler.") for key in loaded["missing_keys"]):
        raise ValueError("some of its weights are missing")
    return Encoder(tokenizer, network.eval())


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """It would list each weight of the layers that we leave out."""
    from transformers.utils import logging as their

    level, bars = their.get_verbosity(), their.is_progress_bar_enabled()
    their.set_verbosity_error()
    their.disable_progress_bar()
    try:
        yield
    finally:
        their.set_verbosity(level)
        if bars:
            their.enable_progress_bar()


def _folder(name: str, patterns: tuple[str, ...]) -> Path:
    """The encoder's folder. The network is used only if no file fits the first pattern."""
    if Path(name).is_dir():
        return Path(name)
    import huggingface_hub
    from huggingface_hub import errors

    files = {"allow_patterns": list(patterns), "ignore_patterns": ["*/*"]}
    try:
        with suppress(errors.LocalEntryNotFoundError):
            cached = Path(huggingface_hub.snapshot_download(name, local_files_only=True, **files))
            if any(cached.glob(patterns[0])):
                return cached
        if _WEIGHTS in patterns:
            logger.info("Downloading %s from Hugging Face. Later runs need no network.", name)
        return Path(huggingface_hub.snapshot_download(name, **files))
    except (errors.HFValidationError, errors.LocalEntryNotFoundError, errors.HTTPError) as error:
        response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        refused = response is not None and response.status_code in (401, 403, 404)
        if refused or isinstance(error, errors.HFValidationError):
            raise TagsproutError(
                f"{name} is neither a folder nor a model that Hugging Face will give us.",
                f"Check its spelling. A model's name looks like {DEFAULT_ENCODER}.",
            ) from error
        raise TagsproutError(
            f"The encoder {name} is not on this computer, and Hugging Face cannot be reached.",
            "Connect to the network once, or copy the model here and give `encoder=` its folder.",
        ) from error
