#!/usr/bin/env bash
# Usage: small-model.sh FOLDER
# Leaves FOLDER/llama-server (llama.cpp) and FOLDER/model.gguf (SmolLM2-135M-Instruct, Apache-2.0),
# a real model that is small enough for tests. What is already there is kept.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: small-model.sh FOLDER}"
folder=$(cd "$1" && pwd)
source_url="${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/12fd25f77366fa6b3b4b768ec3050bf629380bac"

# The link is made last, so an installation that was interrupted is made again.
if [ ! -x "$folder/llama-server" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is needed to install llama.cpp from conda-forge. Put it on the PATH." >&2
    exit 1
  fi
  micromamba create --quiet --yes --prefix "$folder/env" --override-channels --channel conda-forge 'llama.cpp=*=cpu*'
  ln -sf env/bin/llama-server "$folder/llama-server"
fi
[ -f "$folder/model.gguf" ] && exit 0

work=$(mktemp -d "$folder/converting.XXXXXX")
trap 'rm -rf "$work"' EXIT
for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
  curl --fail --silent --show-error --location --retry 3 --output "$work/$file" "$source_url/$file"
done
"$here/python-env.sh" "$work/venv" "$here/small-model.lock"

# The makers publish safetensors. llama.cpp's own converter needs PyTorch, which is far larger than this model.
"$work/venv/bin/python" - "$work" <<'PYTHON'
import json
import sys
from pathlib import Path

import gguf
import numpy as np

work = Path(sys.argv[1])
config = json.loads((work / "config.json").read_bytes())
layers, heads, kv_heads = config["num_hidden_layers"], config["num_attention_heads"], config["num_key_value_heads"]

out = gguf.GGUFWriter(work / "model.gguf", "llama")
out.add_name("SmolLM2-135M-Instruct")
out.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
out.add_block_count(layers)
out.add_context_length(config["max_position_embeddings"])
out.add_embedding_length(config["hidden_size"])
out.add_feed_forward_length(config["intermediate_size"])
out.add_head_count(heads)
out.add_head_count_kv(kv_heads)
out.add_rope_freq_base(config["rope_theta"])
out.add_layer_norm_rms_eps(config["rms_norm_eps"])

tokenizer = json.loads((work / "tokenizer.json").read_bytes())
ids = tokenizer["model"]["vocab"]
tokens = sorted(ids, key=ids.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
out.add_tokenizer_model("gpt2")
out.add_tokenizer_pre("smollm")
out.add_token_list(tokens)
out.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
out.add_add_bos_token(False)
gguf.SpecialVocab(work, load_merges=True).add_to_gguf(out)

data = (work / "model.safetensors").read_bytes()
start = 8 + int.from_bytes(data[:8], "little")
tensors = json.loads(data[8:start])
tensors.pop("__metadata__", None)
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
for name, tensor in tensors.items():
    assert tensor["dtype"] == "BF16", name
    begin, end = tensor["data_offsets"]
    upper_halves = np.frombuffer(data[start + begin : start + end], "<u2")
    weights = (upper_halves.astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
    # Transformers rotates the two halves of a head against each other, llama.cpp its neighbouring rows.
    if count := {"q_proj": heads, "k_proj": kv_heads}.get(name.split(".")[-2]):
        weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    out.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights.astype(np.float16) if weights.ndim == 2 else weights)

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
PYTHON
mv "$work/model.gguf" "$folder/model.gguf"
