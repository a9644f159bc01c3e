"""The tasks, and the facts by which their official splits are recognised."""

from harness.core import Task

LANGUAGES = {"ruby": "Ruby", "javascript": "JavaScript", "go": "Go", "python": "Python", "java": "Java", "php": "PHP"}
EVALUATION_SPLITS = ("test", "valid")

TASKS = {
    f"{language}-summ": Task(f"{language}-summ", language, f"Summarize a {title} function", ("smoothed_bleu",))
    for language, title in LANGUAGES.items()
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
