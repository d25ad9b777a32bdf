import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalReport
import MortalSystem

/// Says which part of the memory each block belongs to. Raw memory goes with what holds it.
struct BlockParts {
  typealias Part = MemoryAccount.Part

  /// The runtimes' records for a task, a thread or a source are no larger. A larger block that one
  /// of those points at is the user's.
  private static let largestRecord = 1024

  private var parts: [Part]

  init(of whole: WholeHeap) {
    let heap = whole.heap
    let tree = whole.tree
    let partOfType = heap.types.map(Self.part(of:))
    let isRaw = heap.types.map { $0.kind == .raw }
    let isToolchainData = heap.types.map { $0.root?.isToolchainData == true }
    let isOfThread = heap.types.map { $0.root?.kind == .stack || $0.root == .otherMemory }
    let hasRecords = heap.types.map {
      $0.root != nil && $0.root?.kind != .global && $0.root?.kind != .library || $0.mark != nil
    }
    parts = heap.entries.records.map { partOfType[Int($0.type)] ?? .otherBlocks }

    for node in tree.order where partOfType[heap.typeIndex(of: node)] == nil && heap[node].bytes > 0
    {
      guard let holder = tree.arrival(at: node)?.source else {
        if !whole.retention.ownership.inUse.contains(node) { parts[Int(node)] = .lostBlocks }
        continue
      }
      let type = heap.typeIndex(of: holder)
      let holdersPart = parts[Int(holder)]
      let isRecord = heap[node].bytes <= Self.largestRecord
      // A thread's own records lead nowhere, but the first node of a list on its stack does.
      let isBeyondThread =
        tree.arrival(at: holder).map { isOfThread[heap.typeIndex(of: $0.source)] } ?? false
      parts[Int(node)] =
        if isToolchainData[type] { .runtime } else if holdersPart == .tasks {
          isRecord ? .tasks : .otherBlocks
        } else if hasRecords[type] { isRecord ? .runtime : .otherBlocks } else if isRaw[type] {
          isBeyondThread && holdersPart == .runtime ? .otherBlocks : holdersPart
        } else { holdersPart == .swiftObjects ? .buffers : .otherBlocks }
    }
  }

  subscript(node: Node) -> Part { parts[Int(node)] }

  /// `nil` for raw memory about which nothing is known.
  private static func part(of type: NodeType) -> Part? {
    if type.isTask || type.role == .frames { return .tasks }
    if type.role != nil { return .runtime }
    if type.kind.isSwiftObject || type.isGone { return .swiftObjects }
    if type.root?.kind == .dispatchSource || type.mark != nil || type.kind == .block {
      return .runtime
    }
    return nil
  }
}

extension Root {
  /// Whether it stands for the variables of Swift's runtime, of Dispatch or of the loader.
  fileprivate var isToolchainData: Bool {
    guard case .libraryData(let image) = self else { return false }
    return LibraryName.isRuntime(image)
  }
}

extension MemoryAccount {
  init(of snapshot: HeapSnapshot, parts: BlockParts) {
    self.init()
    let heap = snapshot.graph
    let measured = snapshot.memory
    resident = measured.resident
    threads = measured.threads
    descriptors = measured.descriptors
    bytes[.stacks] = measured.outsideHeap?.stacks
    bytes[.globals] = measured.outsideHeap?.globals
    bytes[.mappedFiles] = measured.outsideHeap?.mappedFiles
    // Under an unknown allocator, the heap itself would seem to be mapped by hand.
    guard !snapshot.gaps.contains(where: \.hidesMemory) else { return }
    bytes[.free] = measured.free
    bytes[.allocatorTables] = measured.outsideHeap?.allocatorTables
    bytes[.mappedByHand] = measured.outsideHeap?.mappedByHand
    guard heap.hasRoles else {
      bytes[.swiftObjects] = measured.swiftObjects
      bytes[.otherBlocks] = measured.otherBlocks
      return
    }

    // A part is a small number, which is much quicker than a key of a dictionary.
    var totals = Part.allCases.map { _ in 0 }
    for node in heap.links.nodes { totals[parts[node].position] += heap[node].bytes }
    for gap in heap.use.untouched { totals[parts[gap.node].position] -= gap.bytes }
    for part in Part.live { bytes[part] = totals[part.position] }
    bytes[.unexplained] = resident.map { $0 - bytes.values.reduce(0, +) }
  }
}

extension MemoryAccount.Part {
  fileprivate var position: Int {
    switch self {
    case .swiftObjects: 0
    case .buffers: 1
    case .tasks: 2
    case .runtime: 3
    case .lostBlocks: 4
    default: 5
    }
  }
}
