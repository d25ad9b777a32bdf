import MortalRuntime

/// Recognises the types in the tables of ``Toolchain``.
extension NodeType {
  private typealias Name = Toolchain.TypeName

  /// XCTest means to keep every test case, and all that one holds, until the process ends.
  package var isFromXCTest: Bool { module == Toolchain.xcTest }
  package var isFromSwiftTesting: Bool { module == Toolchain.swiftTesting && !isProgramClass }
  package var isFromOwnLibrary: Bool { module == Toolchain.ownLibrary && !isProgramClass }
  /// Whether it is one of the records that Mortal's own checks keep of the objects that they track.
  package var isFromOwnChecks: Bool { Toolchain.ownChecks.contains(module) }

  package var isTestCase: Bool { lineage.contains(Name.testCase) }
  package var isTimer: Bool { baseClass == Name.timer && !isProgramClass }
  package var isNotificationCenter: Bool { baseClass == Name.notificationCenter }
  package var isContinuationCanary: Bool { shortName == Name.continuationCanary }
  package var isRepeatedTask: Bool { name == Name.repeatedTask }
  package var runsWorkLater: Bool { baseClass.map(Name.workRunners.contains) == true }
  package var isOperationQueue: Bool { baseClass == Name.operationQueue }
  package var isTask: Bool { name == Name.task || mark == .finishedChild }
  /// For the storage of a value such as a `Data`, the name of that value's type.
  package var valueName: String? { Name.valuesByStorage[name] }
  package var shortValueName: String {
    valueName?.split(separator: ".").last.map(String.init) ?? shortName
  }
  package var isCollection: Bool { isHashTable || genericName == "Swift.Array" }
  package var isManagedBuffer: Bool { lineage.contains("ManagedBuffer") }
  package var isWorkItem: Bool { name == Name.workItem }
  package var isDispatchSource: Bool { name == Name.dispatchSource }
  package var knownLeak: Toolchain.KnownLeak? { Toolchain.KnownLeak(rawValue: genericName) }

  /// Whether it is one of the classes inside an asynchronous stream.
  package var isPartOfStream: Bool {
    guard !isProgramClass, let outermost = lineage.first?.split(separator: ".").first else {
      return false
    }
    return Name.streams.contains(String(outermost))
  }

  package var isDictionary: Bool { shortName.hasPrefix("Dictionary<") }

  /// Whether its elements lie in an order that differs from run to run.
  package var isHashTable: Bool {
    kind == .carrier && (isDictionary || shortName.hasPrefix("Set<"))
  }

  package func isDictionary(keyedBy key: String) -> Bool {
    shortName.hasPrefix("Dictionary<\(key),")
  }

  /// Its highest superclass below `NSObject`.
  private var baseClass: String? { lineage.last { $0 != Name.rootClass } }
}
