# Save as .pre-commit-config.yaml, or add the hook to yours. wavesim must be on PATH.
repos:
  - repo: local
    hooks:
      - id: wavesim
        name: AMD GPU hazards
        language: system
        entry: wavesim check
        # Options such as --target=gfx942 go before the two dashes.
        args: ["--"]
        files: \.(s|S|asm|gcn|amdgcn)$
        # Leave out host assembly and files that hold only macros, as in:
        # exclude: ^x86/
