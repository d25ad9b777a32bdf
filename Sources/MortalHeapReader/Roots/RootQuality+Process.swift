import MortalHeapGraph
import MortalImage
import MortalRuntime
import MortalSystem

extension RootQuality {
  init(of process: FrozenProcess, wasReadWhole: Bool, reflection: Reflection) {
    if process.unreadableBytes > 0 || process.missingStackCount > 0 {
      self = .missing
    } else if !wasReadWhole || process.isFork {
      self = .partial
    } else if process.isUnoptimised {
      self = process.mainReturned ? .complete : .toolchainMayHaveDroppedPointers
    } else if process.mainReturned, Self.keptEveryGlobal(process, reflection: reflection) {
      self = .complete
    } else {
      self = .anyCodeMayHaveDroppedPointers
    }
  }

  /// Whether the optimiser can be seen to have removed no global variable.
  ///
  /// A removed lazy global leaves its once-token behind. One in top-level code leaves no trace.
  private static func keptEveryGlobal(_ process: FrozenProcess, reflection: Reflection) -> Bool {
    guard let executable = process.images.first, executable.hasSymbols,
      reflection.hasMainType(executable)
    else { return false }
    let names = executable.zeroedVariableNames
    let variables = names.filter { SymbolName($0).globalOfOnceToken == nil }.sorted()
    return names.compactMap { SymbolName($0).globalOfOnceToken }.allSatisfy { start in
      let position = variables.partitioningIndex(where: { $0 >= start })
      return position < variables.count && variables[position].hasPrefix(start)
    }
  }
}
