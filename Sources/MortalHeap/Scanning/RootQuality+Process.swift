import MortalProcess

extension RootQuality {
  init(of process: FrozenProcess, wasReadWhole: Bool) {
    if process.unreadableBytes > 0 || process.missingStackCount > 0 {
      self = .missing
    } else if !wasReadWhole || process.isFork {
      self = .partial
    } else if process.isUnoptimised {
      self = process.mainReturned ? .complete : .toolchainMayHaveDroppedPointers
    } else {
      self =
        process.mainReturned && process.keptEveryGlobal ? .complete : .anyCodeMayHaveDroppedPointers
    }
  }
}

extension FrozenProcess {
  /// Only code built with `-Onone` links this library.
  var isUnoptimised: Bool { images.contains { $0.name == "libswiftSwiftOnoneSupport.so" } }

  /// Whether the optimiser can be seen to have removed no global variable.
  ///
  /// A removed lazy global leaves its once-token behind. One in top-level code leaves no trace.
  fileprivate var keptEveryGlobal: Bool {
    let hasMainType: UInt32 = 1
    guard let executable = images.first, executable.hasSymbols,
      let entry = executable.section(named: "swift5_entry"),
      memory.load(UInt32.self, at: entry.lowerBound &+ 4) == hasMainType
    else { return false }
    let names = executable.zeroedVariableNames
    let variables = names.filter { !$0.hasSuffix("_Wz") }.sorted()
    return names.filter { $0.hasSuffix("_Wz") }.allSatisfy { token in
      let stem = token.dropLast(3)
      return variables[variables.firstIndex(past: { $0 >= stem })...].first?.hasPrefix(stem) == true
    }
  }
}
