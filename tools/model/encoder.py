"""Sentence embeddings from all-MiniLM-L6-v2, each computed once."""

import numpy as np

from tools.model.cache import keep, recall

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH = 256
LONGEST = 24  # tokens; a definition has said what matters by then


def encode(texts: list[str]) -> np.ndarray:
    """Return a unit vector for each text, as float32 of shape (len(texts), 384)."""
    known, vectors = recall("embeddings", ([], np.empty((0, 384), np.float16)))
    if new := sorted(set(texts).difference(known)):
        known, vectors = known + new, np.vstack([vectors, _run_model(new)])
        keep("embeddings", (known, vectors))
    row = {text: i for i, text in enumerate(known)}
    return vectors[[row[text] for text in texts]].astype(np.float32)


def _run_model(texts: list[str]) -> np.ndarray:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModel.from_pretrained(MODEL, dtype=torch.bfloat16).eval()
    tokens = tokenizer(texts, truncation=True, max_length=LONGEST)["input_ids"]
    lengths = np.array([len(ids) for ids in tokens])
    vectors = np.empty((len(texts), model.config.hidden_size), np.float16)
    # A batch of one length needs no padding, so a text's vector does not depend on the others.
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, -(-len(rows) // BATCH)):
            with torch.inference_mode():
                states = model(torch.tensor([tokens[i] for i in batch])).last_hidden_state
                vectors[batch] = torch.nn.functional.normalize(states.float().mean(1)).numpy()
    return vectors
