"""Writes small SPIR-V modules as assembly, to stand for what an emulator makes."""
from typing import Union

Operand = Union[str, int, float]  # an id or a word, or the value of a uint or float constant

TYPES = {
    "void": "OpTypeVoid", "bool": "OpTypeBool", "uint": "OpTypeInt 32 0", "float": "OpTypeFloat 32",
    "uint3": "OpTypeVector %uint 3", "uint4": "OpTypeVector %uint 4",
    "float2": "OpTypeVector %float 2", "float4": "OpTypeVector %float 4",
    "function": "OpTypeFunction %void", "words": "OpTypeRuntimeArray %uint",
    "buffer": "OpTypeStruct %words", "sampler": "OpTypeSampler",
    "image": "OpTypeImage %float 2D 0 0 0 1 Unknown", "sampled": "OpTypeSampledImage %image",
}
MODES = {"GLCompute": "LocalSize {} 1 1", "Fragment": "OriginUpperLeft"}


class ModuleText:
    """Types are named as in TYPES. Constants and pointer types are declared as they are used."""

    def __init__(self, model: str, threads: int = 64) -> None:
        self.model = model
        self.modes = [MODES[model].format(threads)] if model in MODES else []
        self.names: list[str] = []
        self.decorations = ["OpDecorate %words ArrayStride 4", "OpDecorate %buffer Block",
                            "OpMemberDecorate %buffer 0 Offset 0"]
        self.declared = dict(TYPES)
        self.storage: dict[str, str] = {}
        self.body: list[str] = []

    def declare(self, text: str) -> str:
        for name, known in self.declared.items():
            if known == text:
                return name
        name = f"t{len(self.declared)}"
        self.declared[name] = text
        return name

    def word(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        kind = "float" if isinstance(operand, float) else "uint"
        return "%" + self.declare(f"OpConstant %{kind} {operand!r}")

    def array(self, kind: str, length: int) -> str:
        return self.declare(f"OpTypeArray %{kind} {self.word(length)}")

    def name(self, result: str, name: str) -> str:
        self.names.append(f'OpName {result} "{name}"')
        return result

    def variable(self, name: str, storage: str, kind: str, *decorations: str) -> str:
        pointer = self.declare(f"OpTypePointer {storage} %{kind}")
        result = f"v{len(self.storage)}"
        self.declared[result] = f"OpVariable %{pointer} {storage}"
        self.storage["%" + result] = storage
        self.decorations += [f"OpDecorate %{result} {text}" for text in decorations]
        return self.name("%" + result, name)

    def resource(self, name: str, binding: int, kind: str = "buffer", elements: int = 0) -> str:
        storage = "StorageBuffer" if kind == "buffer" else "UniformConstant"
        return self.variable(name, storage, self.array(kind, elements) if elements else kind,
                             "DescriptorSet 0", f"Binding {binding}")

    def push(self, name: str, *members: tuple[str, int]) -> str:
        """Each member is a type and its offset."""
        block = self.declare("OpTypeStruct " + " ".join("%" + kind for kind, _ in members))
        self.decorations += [f"OpDecorate %{block} Block"] + [
            f"OpMemberDecorate %{block} {n} Offset {at}" for n, (_, at) in enumerate(members)]
        return self.variable(name, "PushConstant", block)

    def do(self, opcode: str, *operands: Operand) -> None:
        self.body.append(" ".join([f"Op{opcode}", *map(self.word, operands)]))

    def op(self, opcode: str, kind: str, *operands: Operand) -> str:
        result = f"%r{len(self.body)}"
        self.body.append(" ".join([f"{result} = Op{opcode} %{kind}", *map(self.word, operands)]))
        return result

    def glsl(self, function: str, kind: str, *operands: Operand) -> str:
        return self.op("ExtInst", kind, "%glsl", function, *operands)

    def place(self, kind: str, variable: str, *indices: Operand) -> str:
        pointer = self.declare(f"OpTypePointer {self.storage[variable]} %{kind}")
        return self.op("AccessChain", pointer, variable, *indices) if indices else variable

    def load(self, kind: str, variable: str, *indices: Operand) -> str:
        return self.op("Load", kind, self.place(kind, variable, *indices))

    def store(self, value: Operand, kind: str, variable: str, *indices: Operand) -> None:
        self.do("Store", self.place(kind, variable, *indices), value)

    def built_in(self, name: str, kind: str) -> str:
        return self.variable(f"gl_{name}", "Input", kind, f"BuiltIn {name}")

    def kill_if(self, condition: str) -> None:
        killed, alive = f"%killed{len(self.body)}", f"%alive{len(self.body)}"
        self.do("SelectionMerge", alive, "None")
        self.do("BranchConditional", condition, killed, alive)
        self.body += [f"{killed} = OpLabel", "OpKill", f"{alive} = OpLabel"]

    def text(self) -> str:
        return "\n".join([
            "; Version: 1.5", "OpCapability Shader", '%glsl = OpExtInstImport "GLSL.std.450"',
            "OpMemoryModel Logical GLSL450",
            " ".join([f'OpEntryPoint {self.model} %main "main"', *self.storage]),
            *(f"OpExecutionMode %main {mode}" for mode in self.modes),
            *self.names, *self.decorations,
            *(f"%{name} = {text}" for name, text in self.declared.items()),
            "%main = OpFunction %void None %function", "%start = OpLabel", *self.body,
            "OpReturn", "OpFunctionEnd", ""])


def shadps4_module(model: str, threads: int = 64) -> tuple[ModuleText, str]:
    """An empty module, and its push constants."""
    module = ModuleText(model, threads)
    members = [("float", 4 * n) for n in range(4)] + [("uint4", 16 * n) for n in range(1, 5)]
    return module, module.push("push_data", *members)
