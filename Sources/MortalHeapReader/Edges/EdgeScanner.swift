import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalRuntime
import MortalSystem

/// Turns the references in a block of memory into edges of the node that is being built.
struct EdgeScanner {
  /// A damaged task may be its own parent.
  private static let deepestAsyncLet = 4096
  private static let batchSize = 256

  let memory: FrozenMemory
  let table: BlockTable
  let rounding: Rounding
  /// The addresses of all machine code, and of all images.
  let code: [Range<Address>]
  let images: [Range<Address>]
  /// The label of a word about which nothing is known.
  let anonymous: UInt32
  private let weakly: UInt32

  /// Set in a large heap.
  let spent: SpentMemory?

  var catalog: ShapeCatalog
  var links = CompactGraph()
  var labelOfEdge: [UInt32] = []
  var use = BlockUse()
  /// How many strong references lead to a live object that the allocator's records do not list.
  var unlistedObjects = 0

  /// The memory in which whatever is not a block is known to be free.
  private let walked: [Range<Address>]
  /// The metadata of tasks and of their slabs, into whose middle only stale words point.
  private let frameHolders: [Address]

  init(catalog: ShapeCatalog, inventory: BlockInventory, spent: SpentMemory?) {
    self.spent = spent
    self.catalog = catalog
    table = inventory.table
    walked = inventory.walked
    rounding = inventory.rounding
    frameHolders = [catalog.tasks?.taskMetadata, catalog.tasks?.slabMetadata].compactMap(\.self)
    memory = catalog.reflection.memory
    code = catalog.reflection.images.flatMap(\.codeRanges).merged()
    images = catalog.reflection.images.map(\.range).merged()
    anonymous = self.catalog.plans.index(of: .anonymous)
    weakly = self.catalog.plans.label(.weak)
  }

  // MARK: Objects

  /// Scans a whole object. If its header disagrees with its block, this scans every word instead,
  /// and returns `false`.
  mutating func scan(object: UnsafeRawBufferPointer, at address: Address, as shape: ObjectShape)
    -> Bool
  {
    scan(object, with: shape.plan)
    var isSound = true
    switch shape.tail {
    case .slack where !rounding.explains(object.count, asking: shape.size):
      scanWords(object.slice(shape.size.roundedUp(to: 8)), label: anonymous)
    case .slack, .ignored:
      break
    case .words(let start, let label):
      scanWords(object.slice(start), label: label)
    case .string:
      guard let words = StringStorage(object).breadcrumbs else { break }
      scanWords(object.slice(words.lowerBound, words.count), label: anonymous)
    case .array(let start, let elements):
      isSound = scan(elements, count: ArrayStorage(object).count, in: object.slice(start))
    case .hashTable(let keys, let values):
      let table = HashTableStorage(object, at: address, headerSize: shape.size)
      isSound = table.buckets != nil
      scan(keys, of: table, in: object.slice(table.keysOffset))
      if let values { scan(values, of: table, in: object.slice(table.valuesOffset)) }
    }
    if !isSound { scanWords(object, label: anonymous) }
    return isSound
  }

  /// Scans the slots of an array up to its count, since those beyond keep stale pointers.
  private mutating func scan(
    _ elements: ObjectShape.Elements, count: UInt, in area: UnsafeRawBufferPointer
  ) -> Bool {
    guard count <= area.count / elements.stride || elements.plan.isEmpty else { return false }
    let count = Int(min(count, UInt(area.count)))
    if let label = elements.plainLabel {
      scanWords(area.slice(0, count * elements.stride), label: label)
    } else if elements.plan.count == 1, elements.stride == 8, count >= Self.batchSize,
      let step = catalog.plans.strongReferences[elements.plan.lowerBound]
    {
      scanReferences(area.slice(0, 8 * count), label: step.label)
    } else if !elements.plan.isEmpty {
      for index in 0..<count {
        scan(area.slice(index * elements.stride, elements.stride), with: elements.plan)
      }
    }
    return true
  }

  /// Scans a run of strong references. Their edges are added in batches, which is much quicker.
  private mutating func scanReferences(_ words: UnsafeRawBufferPointer, label: UInt32) {
    withUnsafeTemporaryAllocation(of: Node.self, capacity: Self.batchSize) { batch in
      var offset = 0
      while offset < words.count {
        var count = 0
        while count < Self.batchSize, let node = table.index(startingAt: words.word(at: offset)) {
          batch[count] = Node(truncatingIfNeeded: node)
          count += 1
          offset += 8
        }
        links.addEdges(to: UnsafeBufferPointer(rebasing: batch[..<count]))
        labelOfEdge += repeatElement(label, count: count)
        addCounted(words.word(at: offset), label: label)
        offset += 8
      }
    }
  }

  private mutating func scan(
    _ elements: ObjectShape.Elements, of table: HashTableStorage, in area: UnsafeRawBufferPointer
  ) {
    guard !elements.plan.isEmpty, let buckets = table.buckets else { return }
    for bucket in buckets where table.isOccupied(bucket) {
      scan(area.slice(bucket * elements.stride, elements.stride), with: elements.plan)
    }
  }

  // MARK: Values of known type

  /// Takes only those of some steps that are strong references, all of which lie inside `object`.
  @inline(__always)
  mutating func scanStrongReferences(in object: UnsafeRawPointer, among steps: ScanPlans.Plan) {
    for index in steps {
      guard let (offset, label) = catalog.plans.strongReferences[index] else { continue }
      addCounted(object.loadUnaligned(fromByteOffset: offset, as: UInt.self), label: label)
    }
  }

  private mutating func scan(_ value: UnsafeRawBufferPointer, with plan: ScanPlans.Plan) {
    for index in plan { scan(value, by: catalog.plans.steps[index]) }
  }

  @inline(__always)
  private mutating func scan(_ value: UnsafeRawBufferPointer, by step: ScanPlans.Step) {
    let word = value.word(at: step.offset)
    switch step.action {
    case .strong:
      addCounted(word, label: step.label)
    case .tagged:
      // With its top bit set, the word is no reference. Its lowest three bits are flags too.
      if word >> 63 == 0 { addCounted(word.withoutTopByte.roundedDown(to: 8), label: step.label) }
    case .unowned, .unsafe:
      if let node = table.index(containing: word) ?? (isFree(word) ? freedMemory : nil) {
        add(node, label: step.label)
      }
    case .weak:
      if word != 0, let node = object(ofSideTable: word) { add(node, label: step.label) }
    case .closure:
      // A low address in place of the function is the empty case of an optional.
      guard word >= Address.pageSize else { return }
      let context = value.word(at: step.offset + RuntimeLayout.Closure.context)
      addContext(context, of: word, label: step.label)
    case .words(let count):
      scanWords(value.slice(step.offset, 8 * count), label: step.label)
    case .existential(let place):
      let type = value.word(at: step.offset + RuntimeLayout.Existential.type)
      guard type >= Address.pageSize else { return }
      let inner = catalog.plans.plan(
        forExistential: place, holding: type, layouts: catalog.layouts)
      scan(value.slice(step.offset, RuntimeLayout.Existential.bufferSize), with: inner)
    case .choose(let choice):
      scanEnum(value.slice(step.offset), choice: choice, guess: step.label)
    case .slice(let layout):
      let window = layout.window(of: value.slice(step.offset))
      guard window.bytes <= UInt32.max, let node = table.index(containing: window.storage) else {
        return
      }
      use.windows.append(.init(node: Node(node), bytes: Int(window.bytes)))
    case .repeated(let count, let stride, let inner):
      for element in 0..<count {
        scan(value.slice(step.offset + element * stride, stride), with: inner)
      }
    }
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
      // The tag lies in spare bits of the payload, so a copy without it is scanned.
      withUnsafeTemporaryAllocation(byteCount: max(payload.count, 1), alignment: 8) { copy in
        copy.copyMemory(from: payload)
        for bit in bits where bit / 8 < payload.count { copy[bit / 8] &= ~(1 << (bit % 8)) }
        scan(UnsafeRawBufferPointer(rebasing: copy[..<payload.count]), with: plan)
      }
    }
  }

  /// Adds an edge from an object to its side table, which the object keeps as long as it lives.
  mutating func scan(sideTable: Address) {
    guard let node = table.index(containing: sideTable) else { return }
    add(node, label: weakly)
  }

  /// Adds an edge for the context of a closure that is known to own it.
  mutating func scan(closure: UnsafeRawBufferPointer) {
    let context = closure.word(at: RuntimeLayout.Closure.context)
    guard table.index(containing: context) != nil else { return }
    addContext(context, of: closure.word(at: 0), label: catalog.plans.label(.strong))
  }

  // MARK: Words of unknown type

  /// Adds an edge for each word that points into a block.
  mutating func scanWords(_ words: UnsafeRawBufferPointer, label base: UInt32) {
    var next = 0
    while let offset = words.offset(ofPointerInto: table.bounds, from: next) {
      next = offset + 8
      let word = words.word(at: offset)
      guard let node = block(pointedAtBy: word) else { continue }
      // A function and then the start of a block is most likely a closure.
      let previous = words.word(at: offset - RuntimeLayout.Closure.context)
      let isClosure = word == table.blocks[node].start && isFunction(previous)
      add(node, label: isClosure ? label(base, function: previous, context: word) : base)
    }
  }

  /// The block that a word of unknown type would keep in use.
  @inline(__always) func block(pointedAtBy word: UInt) -> Int? {
    let address = word.withoutTopByte
    guard let node = table.index(containing: address) else { return nil }
    return isStale(address, in: table.blocks[node]) ? parent(ofTaskAt: address) : node
  }

  /// The task of an `async let` has no block of its own, but lies among its parent's frames. So
  /// whatever could wake it is taken to point at the parent.
  private func parent(ofTaskAt address: Address) -> Int? {
    guard let runtime = catalog.tasks, let bytes = memory.bytes(from: address),
      bytes.word(at: 0) == runtime.taskMetadata
    else { return nil }
    let ancestors = sequence(first: runtime.task(bytes, at: address, in: memory), next: \.parent)
    for task in ancestors.prefix(Self.deepestAsyncLet) {
      if let node = table.index(containing: task.address), table.blocks[node].start == task.address
      {
        return node
      }
    }
    return nil
  }

  private func isStale(_ address: Address, in block: Block) -> Bool {
    if address &- block.start >= ObjectHeader.size, let metadata = memory.word(at: block.start),
      frameHolders.contains(metadata)
    {
      return true
    }
    // The allocator's old links linger in reused memory, and would hide the object that they point
    // into.
    guard block.sharesWithNextChunk(address) else { return false }
    return header(at: block.start) != nil || spent?.contains(block.start) == true
  }

  /// Whether a word points at code, or at the record that stands for an async function.
  private func isFunction(_ word: UInt) -> Bool {
    images.covers(word) && (code.covers(word) || memory.relative(at: word).map(code.covers) == true)
  }

  // MARK: Edges

  /// The node after the blocks, which stands for all freed memory.
  private var freedMemory: Int { table.blocks.count }

  /// Whether an address that is in no block could have been that of an object.
  private func isFree(_ address: Address) -> Bool { address % 16 == 0 && walked.covers(address) }

  /// What a weak reference leads to. That is the side table itself once its object has gone.
  private func object(ofSideTable sideTable: Address) -> Int? {
    if let object = ObjectHeader.owner(ofSideTable: sideTable, in: memory),
      let node = table.index(containing: object)
    {
      return node
    }
    guard ObjectHeader.isDead(sideTable: sideTable, in: memory) else { return nil }
    return table.index(containing: sideTable) ?? freedMemory
  }

  private mutating func addContext(_ context: Address, of function: Address, label base: UInt32) {
    guard table.index(containing: context) != nil else {
      if isLiveObject(at: context) { unlistedObjects += 1 }
      return
    }
    addCounted(context, label: label(base, function: function, context: context))
  }

  /// Adds an edge that holds a count, which it can do only by pointing at the start of an object.
  @inline(__always) mutating func addCounted(_ address: Address, label: UInt32) {
    guard address != 0 else { return }
    guard let node = table.index(startingAt: address) else {
      return addStray(address, label: label)
    }
    add(node, label: label)
  }

  /// Handles a strong reference that does not point at the start of a block.
  @inline(never) private mutating func addStray(_ address: Address, label: UInt32) {
    if isLiveObject(at: address) { unlistedObjects += 1 }
    guard let node = table.index(containing: address) else { return }
    add(node, label: catalog.plans.guessedLabel(like: label))
  }

  /// Whether walked memory has the header of an object that has not begun to be freed.
  private func isLiveObject(at address: Address) -> Bool {
    guard isFree(address), let header = header(at: address) else { return false }
    let kind = catalog.reflection.kind(ofMetadata: header.metadata)
    return (kind == .class || kind == .context) && !header.isDying && header.strongCount > 0
  }

  private func header(at address: Address) -> ObjectHeader? {
    memory.bytes(at: address, count: ObjectHeader.size).flatMap {
      ObjectHeader($0, at: address, in: memory)
    }
  }

  @inline(__always) private mutating func add(_ node: Int, label: UInt32) {
    links.addEdge(to: Node(truncatingIfNeeded: node))
    labelOfEdge.append(label)
  }

  /// Gives the closures whose contexts had been discarded the classes of those contexts.
  mutating func resolveSpentContexts(metadataOfNode: (Node) -> Address?) {
    let labels = catalog.plans.labels
    let isUnresolved = labels.map { $0.closure?.contextMetadata == SpentMemory.unknownMetadata }
    guard isUnresolved.contains(true) else { return }
    for edge in labelOfEdge.indices where isUnresolved[Int(labelOfEdge[edge])] {
      guard let function = labels[Int(labelOfEdge[edge])].closure?.function,
        let metadata = metadataOfNode(links.target(of: edge))
      else { continue }
      labelOfEdge[edge] = catalog.plans.label(
        labelOfEdge[edge], closure: CodeSite(function: function, contextMetadata: metadata))
    }
  }

  private mutating func label(_ base: UInt32, function: Address, context: Address) -> UInt32 {
    var metadata = memory.word(at: context) ?? 0
    if metadata == 0, spent?.contains(context) == true { metadata = SpentMemory.unknownMetadata }
    let site = CodeSite(function: function, contextMetadata: metadata)
    return catalog.plans.label(base, closure: site)
  }
}

extension UnsafeRawBufferPointer {
  /// The offset of the next word that points into a range.
  ///
  /// Most of a heap's bytes pass through this loop. It is this plain because leak checks and
  /// `swift run mortal` run it in a debug build.
  fileprivate func offset(ofPointerInto range: Range<Address>, from start: Int) -> Int? {
    guard let baseAddress else { return nil }
    let lowest = range.lowerBound
    let length = range.upperBound - lowest
    let last = count - 8
    var offset = start
    while offset <= last {
      let word = baseAddress.loadUnaligned(fromByteOffset: offset, as: UInt.self)
      if word.withoutTopByte &- lowest < length { return offset }
      offset += 8
    }
    return nil
  }
}
