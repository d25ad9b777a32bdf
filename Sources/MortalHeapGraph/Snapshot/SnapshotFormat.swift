import MortalReport
import MortalRuntime
import MortalSystem

/// Why a file could not be opened as a snapshot.
package enum SnapshotError: Error, Equatable, CustomStringConvertible {
  case damaged
  case newer(version: Int)

  package var description: String {
    switch self {
    case .damaged:
      "the snapshot is truncated or damaged. Copy it again in binary mode, or take another"
    case .newer(let version):
      "the snapshot has format version \(version), which needs a newer mortal"
    }
  }
}

/// The constants of the file that `docs/snapshot-format.md` describes.
enum SnapshotFormat {
  static let magic = Array("MORTAL\r\n".utf8)
  static let version = 3
  static let firstVersionWithGaps = 2
  /// Roots are typed from this version on, and code, types and labels have more parts.
  static let firstVersionWithTypedRoots = 3

  /// A node with more edges than this has their labels beside their targets.
  static let labelsInPattern = 16

  /// The traits of a closure's captures, which a file stores as their sum.
  static let mayCaptureSelf = 1
  static let mayCaptureWrapper = 2

  /// FNV-1a over 64-bit words, the last of them filled with zeros.
  static func checksum(of bytes: ArraySlice<UInt8>) -> UInt64 {
    bytes.withUnsafeBytes { bytes in
      var hash = FNV1a()
      for offset in stride(from: 0, to: bytes.count, by: 8) {
        let whole = bytes.value(UInt64.self, at: offset)
        hash.combine(whole ?? bytes[offset...].reversed().reduce(0) { $0 << 8 | UInt64($1) })
      }
      return hash.value
    }
  }

  // A file stores a choice as its position in one of these lists. Only ever add to the end of one.

  static let kinds: [NodeType.Kind] = [.instance, .carrier, .block, .raw]
  static let roles: [NodeType.Role?] = [nil, .frames, .sideTable, .cache]
  static let strengths: [Strength] = [.strong, .weak, .unowned, .unsafe, .guessed]
  static let slots: [FieldPath.Slot] = [.property, .existentialProperty, .other, .genericCapture]
  static let qualities: [RootQuality] = [
    .complete, .toolchainMayHaveDroppedPointers, .anyCodeMayHaveDroppedPointers, .partial, .missing,
  ]
  static let activities: [ThreadActivity] = [.blocked, .busy, .idle]
  static let dependencies: [AsyncTask.Dependency?] = [nil, .continuation, .task]
  static let sources: [DispatchSourceKind] = [
    .asyncAfter, .timer, .read, .write, .signal, .sleep, .cancelledSleep,
  ]

  static let authors: [Author] = [.user, .dependency, .toolchain]
  static let calls: [Call.Kind] = [.plain, .cLibrary, .executor, .awaiting, .anybodys]

  static func marks(typeName name: String) -> [NodeType.Mark?] {
    [nil, .part, .handle, name.isEmpty ? .freed : .deinitialised(name), .finishedChild]
  }

  static func functions(localName name: String) -> [FunctionName.Kind] {
    [.closure, .methodReference, .localFunction(name), .function, .thunk]
  }

  /// The number that a root begins with.
  enum RootTag: Int {
    case global, unnamedGlobal, toolchainGlobal, libraryData, otherMemory, thread
    case runningTask, queuedTask, mainTask, suspendedTask, timer, dispatchSource
    case namedObserver, unnamedObserver, observerOfEverything
    case queuedWork, testRunner, testVariable, repeatedTask
  }
}
