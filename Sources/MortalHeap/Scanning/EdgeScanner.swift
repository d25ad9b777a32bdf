import MortalGraph
import MortalProcess

/// Turns the references in a block of memory into edges.
struct EdgeScanner {
  /// Clears the bits in which strings and enums keep flags.
  static let pointerMask: UInt = 0x00ff_ffff_ffff_ffff

  let memory: FrozenMemory
  let table: BlockTable
  var catalog: ShapeCatalog
  var links = CompactGraph()
  var labelOfEdge: [UInt32] = []
  let rawLabel: UInt32
  let rounding: Rounding
  let code: [Range<Address>]
  let images: [Range<Address>]
  /// How many strong references lead to a live object that the allocator's records do not list.
  var unlistedObjects = 0

  /// The memory in which whatever is not a block is known to be free.
  private let walked: [Range<Address>]
  /// The metadata of tasks and of their slabs, into whose middle only stale words point.
  private let frameHolders: [Address]

  init(catalog: ShapeCatalog, inventory: BlockInventory) {
    self.catalog = catalog
    table = inventory.table
    walked = inventory.walked
    rounding = inventory.rounding
    frameHolders = [catalog.tasks?.taskMetadata, catalog.tasks?.slabMetadata].compactMap(\.self)
    memory = catalog.reflection.memory
    code = catalog.reflection.images.flatMap(\.codeRanges).merged()
    images = catalog.reflection.images.map(\.range).merged()
    rawLabel = self.catalog.plans.label(.guessed, at: .init())
  }

  mutating func scan(_ value: UnsafeRawBufferPointer, with plan: ScanPlans.Plan) {
    for index in plan {
      let step = catalog.plans.steps[index]
      let word = value.word(at: step.offset)
      switch step.action {
      case .strong:
        addCounted(word, label: step.label)
      case .tagged:
        if word >> 63 == 0 { addCounted(word & Self.pointerMask & ~7, label: step.label) }
      case .unowned, .unsafe:
        if let node = table.index(containing: word) ?? (isFree(word) ? freedMemory : nil) {
          add(node, label: step.label)
        }
      case .weak:
        guard word != 0, let object = ObjectHeader.owner(ofSideTable: word, in: memory),
          let node = table.index(containing: object)
        else { continue }
        add(node, label: step.label)
      case .closure:
        let context = value.word(at: step.offset + 8)
        guard word >= SpareValues.lowAddressCount else { continue }
        guard table.index(containing: context) != nil else {
          if isLiveObject(at: context) { unlistedObjects += 1 }
          continue
        }
        addCounted(context, label: label(step.label, function: word, context: context))
      case .words(let count):
        scanWords(value.slice(step.offset, 8 * count), label: step.label)
      case .existential(let place):
        let type = value.word(at: step.offset + 24)
        guard type >= SpareValues.lowAddressCount else { continue }
        let inner = catalog.plans.plan(
          forExistential: place, holding: type, layouts: catalog.layouts)
        scan(value.slice(step.offset, 24), with: inner)
      case .choose(let choice):
        scanEnum(value.slice(step.offset, .max), choice: choice, guess: step.label)
      case .repeated(let count, let stride, let inner):
        for element in 0..<count {
          scan(value.slice(step.offset + element * stride, stride), with: inner)
        }
      }
    }
  }

  /// Adds an edge for each word that points into a block.
  mutating func scanWords(_ words: UnsafeRawBufferPointer, label base: UInt32) {
    var offset = 0
    while offset + 8 <= words.count {
      defer { offset += 8 }
      guard let node = block(pointedAtBy: words.word(at: offset)) else { continue }
      let (previous, start) = (words.word(at: offset - 8), table.blocks[node].start)
      let isClosure = words.word(at: offset) == start && isFunction(previous)
      add(node, label: isClosure ? label(base, function: previous, context: start) : base)
    }
  }

  /// Adds an edge for the context of a closure that is known to own it.
  mutating func scan(closure: UnsafeRawBufferPointer) {
    let (function, context) = (closure.word(at: 0), closure.word(at: 8))
    guard table.index(containing: context) != nil else { return }
    let strong = catalog.plans.label(.strong, at: .init())
    addCounted(context, label: label(strong, function: function, context: context))
  }

  /// The node after the blocks, which stands for all freed memory.
  var freedMemory: Int { table.blocks.count }

  private func isFree(_ address: Address) -> Bool { address % 16 == 0 && walked.covers(address) }

  /// The block that a word of unknown type would keep in use.
  @inline(__always) func block(pointedAtBy word: UInt) -> Int? {
    let address = word & Self.pointerMask
    return table.index(containing: address).flatMap { isStale(address, in: $0) ? nil : $0 }
  }

  private func isStale(_ address: Address, in node: Int) -> Bool {
    // A block's last word doubles as the header of the next chunk, where the allocator's own
    // links point. Old links linger in reused memory, and would hide the object before them.
    let block = table.blocks[node]
    if address &- block.start >= 16, memory.word(at: block.start).map(frameHolders.contains) == true
    {
      return true
    }
    if address == block.range.upperBound &- 8, address % 16 == 0, block.size > 8,
      let bytes = memory.bytes(at: block.start, count: ObjectHeader.size),
      ObjectHeader(bytes, at: block.start, in: memory) != nil
    {
      return true
    }
    return false
  }

  private mutating func scanEnum(_ value: UnsafeRawBufferPointer, choice: Int, guess: UInt32) {
    let layout = catalog.plans.choices[choice].layout
    let payload = value.slice(0, layout.payloadSize)
    switch layout.selection(in: value) {
    case .noPayload:
      break
    case .unknown:
      scanWords(payload, label: guess)
    case .payload(let index):
      let plan = catalog.plans.plan(forPayload: index, ofChoice: choice)
      let bits = layout.bitsInPayload
      guard !bits.isEmpty, !plan.isEmpty else { return scan(payload, with: plan) }
      withUnsafeTemporaryAllocation(byteCount: max(payload.count, 1), alignment: 8) { copy in
        copy.copyMemory(from: payload)
        for bit in bits where bit / 8 < payload.count { copy[bit / 8] &= ~(1 << (bit % 8)) }
        scan(UnsafeRawBufferPointer(rebasing: copy[..<payload.count]), with: plan)
      }
    }
  }

  /// Adds an edge that holds a count, which it can do only by pointing at the start of an object.
  private mutating func addCounted(_ address: Address, label: UInt32) {
    guard address != 0 else { return }
    let node = table.index(containing: address)
    if let node, table.blocks[node].start == address { return add(node, label: label) }
    if isLiveObject(at: address) { unlistedObjects += 1 }
    if let node { add(node, label: catalog.plans.guessedLabel(like: label)) }
  }

  /// Whether walked memory has the header of an object that has not begun to be freed.
  private func isLiveObject(at address: Address) -> Bool {
    guard address % 16 == 0, walked.covers(address),
      let bytes = memory.bytes(at: address, count: ObjectHeader.size),
      let header = ObjectHeader(bytes, at: address, in: memory)
    else { return false }
    let isClass = catalog.reflection.kind(ofMetadata: header.metadata) == .class
    return (isClass || catalog.reflection.kind(ofMetadata: header.metadata) == .context)
      && !header.isDying && header.strongCount > 0
  }

  private mutating func add(_ node: Int, label: UInt32) {
    links.addEdge(to: Node(node))
    labelOfEdge.append(label)
  }

  private mutating func label(_ base: UInt32, function: Address, context: Address) -> UInt32 {
    let site = ClosureSite(function: function, contextMetadata: memory.word(at: context) ?? 0)
    return catalog.plans.label(base, closure: site)
  }

  /// Whether a word points at code, or at the record that stands for an async function.
  private func isFunction(_ word: UInt) -> Bool {
    images.covers(word) && (code.covers(word) || memory.relative(at: word).map(code.covers) == true)
  }
}

extension UnsafeRawBufferPointer {
  /// Up to `length` bytes from `offset`: as many of them as there are.
  func slice(_ offset: Int, _ length: Int) -> UnsafeRawBufferPointer {
    guard let baseAddress, offset >= 0, offset < count, length > 0 else {
      return UnsafeRawBufferPointer(start: nil, count: 0)
    }
    return UnsafeRawBufferPointer(
      start: baseAddress + offset, count: Swift.min(length, count - offset))
  }
}
