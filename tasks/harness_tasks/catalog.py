"""The tasks, and the facts by which their official splits are recognised."""

from itertools import permutations

from harness.core import Task

LANGUAGES = {"ruby": "Ruby", "javascript": "JavaScript", "go": "Go", "python": "Python", "java": "Java", "php": "PHP"}
TRANSLATED = {"java": "Java", "python": "Python", "cpp": "C++"}
EVALUATION_SPLITS = ("test", "valid")

TASKS = {
    f"{language}-summ": Task(f"{language}-summ", language, f"Summarize a {title} function", ("smoothed_bleu",))
    for language, title in LANGUAGES.items()
} | {
    f"{source}-to-{target}": Task(
        f"{source}-to-{target}",
        source,
        f"Translate a {TRANSLATED[source]} function into {TRANSLATED[target]}",
        ("ca", "ca_without_retry", "equivalence", "bleu", "exact_match", "codebleu"),
        target,
        has_train_split=False,
    )
    for source, target in permutations(TRANSLATED, 2)
}

OFFICIAL_TRAIN_ROWS = {
    "ruby": 24_927,
    "javascript": 58_025,
    "go": 167_288,
    "python": 251_820,
    "java": 164_923,
    "php": 241_241,
}

# Rows, and the SHA-256 of the references joined by newlines, of CodeXGLUE's code-to-text splits.
OFFICIAL_SPLITS = {
    ("ruby", "valid"): (1_400, "42eda5c95a0ca1c29d5e566caa751bb2f5d609afba7dded5ec6f87eba095953f"),
    ("ruby", "test"): (1_261, "63b830f02e458a0208c395f3d4150cdd319d9e10f7d6c5d27728134e104e324d"),
    ("javascript", "valid"): (3_885, "2c170ca0f43718369ea58c44a63d2311ab558a985cf0850045d6ece6d45c28cc"),
    ("javascript", "test"): (3_291, "1c82eccbd7b74177e50256d37575a0d34cc3023eaf41bb748461c6f0a10c6bc7"),
    ("go", "valid"): (7_325, "9acd4ccf259409c492c15917ee3a0d03604f16b6eeab807de45bcb33dcd5ec79"),
    ("go", "test"): (8_122, "2f9367e73661ce1cce335aaffb507817b67930ebfe921ab054be9a5ce07d6f1b"),
    ("python", "valid"): (13_914, "3541ad96efbb36b31341428ca8b546d483c10bc3657fcb18e7da0fd644633364"),
    ("python", "test"): (14_918, "ffc035939a9a99feb34f844c3a1f936864e808f8afa0b55b2f5c7700b6cf96cc"),
    ("java", "valid"): (5_183, "819d549e7f51c11eed3825294a9d84b0bd2f2a3b700951757b1e79fc696d5b0f"),
    ("java", "test"): (10_955, "1f28d732cab5449721c5eaf064a6f079aa48fa7571231f2fea64045b2729dd4f"),
    ("php", "valid"): (12_982, "31a7859f605a6548678343c7ae52b7845c35ce565c60083115e750993dd982c4"),
    ("php", "test"): (14_014, "daa54dad0d1f1145101b405a4e4308cb9dac40efad85336b6810cf635febb4b7"),
}

TRANSCODER_ROWS = {"test": 948, "valid": 470}
TRANSCODER_SCRIPTS = {
    ("python", "test"): 464,
    ("java", "test"): 482,
    ("cpp", "test"): 467,
    ("python", "valid"): 238,
    ("java", "valid"): 235,
    ("cpp", "valid"): 231,
}

# TransCoder's evaluation set, from two mirrors at fixed commits: each file's address and SHA-256.
SCRIPTS_ARCHIVE = "transcoder_evaluation_gfg.zip"
_GITHUB = "https://raw.githubusercontent.com"
_FUNCTIONS = "PootieT/explain-then-translate/e70aa9145abb8f6626841e1df684ca76c8bf83f0/CodeGenMirror/data"
TRANSCODER_FILES = {
    SCRIPTS_ARCHIVE: (
        f"{_GITHUB}/wasiahmad/SumGenToBT/a119128cdfba9b3d32f34043a9c27978eb8749f8/data/{SCRIPTS_ARCHIVE}",
        "a4e55b8a65a7765979ebaaa165e6597030c1fa57b37c04b1d01a665310465cd2",
    )
} | {
    name: (f"{_GITHUB}/{_FUNCTIONS}/transcoder_test_set/{name}", digest)
    for name, digest in {
        "transcoder_test.cpp.tok": "cf47142642a882196bbce4b636e6a21bb3bcbef824cb972cb44d60b49b3a2fee",
        "transcoder_test.java.tok": "f0520472aab6c18c4c421d844774268b911c6b58299cfc5efd26f6e25a82dd92",
        "transcoder_test.python.tok": "df0c32a2d03fff8c33cfa459f3d67ea2a6caa388cf3a71122aaf8e442c597a72",
        "transcoder_valid.cpp.tok": "904e9f8d0fff17350733a5926acf8de73b1b462f3553003a1f11e5fc37b02eb4",
        "transcoder_valid.java.tok": "e776a04a74b15cd6fd5eb18e63ca5097a55eecba27b006b3bcbab2ce8175e53e",
        "transcoder_valid.python.tok": "55b3edb9b0966f73abd979fdef65d59dfffb6fba9623ce8432dd049e90d05375",
    }.items()
}
