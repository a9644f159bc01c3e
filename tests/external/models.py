"""Tiny random models of the real classes, saved as a user's would be."""

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from harness_tasks.benchmarks.sample import summaries

CHAT = "{% for m in messages %}<s>{{ m.role }}: {{ m.content }}</s>{% endfor %}<s>"


def save(kind, folder):
    pieces = ByteLevelBPETokenizer()
    texts = [text for pair in summaries.pairs("ruby", "train") for text in pair]
    pieces.train_from_iterator(texts, 500, special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
    special = {"eos_token": "</s>", "bos_token": "<s>"} | ({} if kind == "causal" else {"pad_token": "<pad>"})
    special["model_input_names"] = ["input_ids", "attention_mask"]
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **special)
    tokenizer.chat_template = CHAT if kind == "chat" else None
    ids = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 2}
    torch.manual_seed(0)
    if kind == "seq2seq":
        config = transformers.T5Config(
            d_model=32,
            d_ff=32,
            num_layers=1,
            num_heads=2,
            pad_token_id=1,
            decoder_start_token_id=1,
            tie_word_embeddings=False,
            **ids,
        )
        model = transformers.T5ForConditionalGeneration(config)
    elif kind == "causal":
        config = transformers.GPT2Config(n_embd=32, n_layer=1, n_head=2, n_positions=200, initializer_range=0.5, **ids)
        model = transformers.GPT2LMHeadModel(config)
    else:
        shape = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
        model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**shape, initializer_range=0.5, **ids))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
