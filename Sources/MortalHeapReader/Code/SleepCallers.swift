import MortalImage
import MortalRuntime
import MortalSystem

/// Finds the functions that call `sleep`.
///
/// Nothing in the timer of a cancelled sleep tells who began it, so the code is the only lead.
struct SleepCallers {
  /// How mangled names spell `sleep`.
  private static let mangledName = "5sleep"

  let reflection: Reflection
  let instructions: any InstructionPatterns

  func names(in images: [LoadedImage]) -> [String] {
    Set(images.filter(\.hasUsersSwift).flatMap(names(in:))).sorted()
  }

  private func names(in image: LoadedImage) -> [String] {
    // Optimised code calls an async function through the record that stands for it.
    let records = Set(image.variables.filter(isSleep).map(\.range.lowerBound))
    var isSleepAt: [Address: Bool] = [:]
    var names: [String] = []
    for symbol in image.functions {
      let start = symbol.range.lowerBound
      let code = reflection.memory.bytes(at: start, count: symbol.range.count) ?? .empty
      let targets = instructions.branchTargets(in: code, at: start).filter(image.range.contains)
      for target in targets where isSleepAt[target] == nil {
        isSleepAt[target] = isSleep(at: target)
      }
      let sleeps =
        targets.contains { isSleepAt[$0] == true }
        || !instructions.references(to: records, in: code, at: start).isEmpty
      guard sleeps, let name = FunctionName(symbol: symbol.name),
        !reflection.isToolchain(name.module, at: start)
      else { continue }
      names.append(name.enclosing ?? "top-level code")
    }
    return names
  }

  private func isSleep(at address: Address) -> Bool {
    let code = reflection.memory.bytes(at: address, count: MachineCode.stubSize)
    let slot = code.flatMap { instructions.linkageSlot(in: $0, at: address) }
    return reflection.symbols.symbols(at: slot.flatMap(reflection.memory.word(at:)) ?? address)
      .contains(where: isSleep)
  }

  private func isSleep(_ symbol: Symbol) -> Bool {
    guard symbol.name.contains(Self.mangledName) else { return false }
    let function =
      SymbolName(symbol.name).isAsyncFunctionPointer ? String(symbol.name.dropLast(2)) : symbol.name
    guard let name = FunctionName(symbol: function) else { return false }
    return name.member?.hasPrefix("sleep(") == true
      && reflection.isToolchain(name.module, at: symbol.range.lowerBound)
  }
}
