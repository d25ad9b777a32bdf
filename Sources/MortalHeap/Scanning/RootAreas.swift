import MortalProcess

/// The memory outside the heap, divided among the holders that it belongs to.
struct RootAreas {
  struct Area {
    var holder: Holder
    var ranges: [Range<Address>] = []
    /// Words that are in no range: a thread's registers, or the address of a static object.
    var pointers: [UInt] = []
    var isSwiftRuntime = false
  }

  private(set) var areas: [Area] = []

  /// - Parameter isPointer: Whether a word points at a block. Other variables need no name.
  init(
    of process: FrozenProcess, ranges: [Range<Address>], staticObjects: [Block],
    isPointer: (UInt) -> Bool
  ) {
    var taken: [Range<Address>] = []
    func take(_ range: Range<Address>?) -> [Range<Address>] {
      guard let range else { return [] }
      taken.append(range)
      return [range].subtracting([range].subtracting(ranges))
    }
    for (number, thread, stack) in process.rootThreads {
      let isIdle = Self.isIdleWorker(thread, of: process)
      let holder = Holder(
        isIdle ? .idleThread : .stack, "the stack of thread \(number)",
        traits: thread.isBusy ? .isBusy : [])
      areas.append(Area(holder: holder, ranges: take(stack), pointers: thread.registers))
    }
    for image in process.images {
      var own = take(image.range)
      if image.isSwift, !Toolchain.owns(library: image.name) {
        let variables = Self.variables(of: image) { range in
          stride(from: range.lowerBound.roundedUp(to: 8), to: range.upperBound, by: 8)
            .contains { process.memory.word(at: $0).map(isPointer) == true }
        }
        own = own.subtracting(variables.flatMap(\.ranges).merged())
        let objects = staticObjects.filter { image.range.contains($0.start) }
        let objectRanges = objects.map(\.range)
        // The words of a static object are its own properties, and not the variable's.
        areas += variables.map { variable in
          Area(
            holder: variable.holder, ranges: variable.ranges.subtracting(objectRanges),
            pointers: objects.map(\.start).filter(variable.ranges.covers))
        }
        areas.append(
          Area(holder: Holder(.global, "a global in \(image.name)"), pointers: objects.map(\.start))
        )
      }
      let isUnnamed = image.isSwift && !image.hasSymbols && !Toolchain.owns(library: image.name)
      areas.append(
        Area(
          holder: Holder(isUnnamed ? .global : .library, "a global in \(image.name)"), ranges: own,
          isSwiftRuntime: image.isSwiftRuntime))
    }
    let rest = ranges.subtracting(taken.merged())
    areas.append(Area(holder: Holder(.library, "thread-local or mapped memory"), ranges: rest))
  }

  /// A worker with no work sleeps on one of Dispatch's own semaphores, which unlike the user's
  /// are variables of an image. The value of a semaphore is minus the number of its waiters.
  private static func isIdleWorker(_ thread: ThreadState, of process: FrozenProcess) -> Bool {
    typealias Layout = RuntimeLayout.Dispatch
    guard let futex = thread.awaitedAddress, let image = process.image(containing: futex),
      let semaphore = process.memory.bytes(
        at: futex.offset(by: -Layout.semaphoreFutex), count: Layout.semaphoreFutex)
    else { return false }
    let value = Int(bitPattern: semaphore.word(at: Layout.semaphoreValue))
    return image.range.contains(semaphore.word(at: 0))
      && (-process.threads.count...0).contains(value)
      && semaphore.word(at: Layout.semaphoreValue + 8) == 0
  }

  /// A static object's symbol is that of its variable's initialiser, which demangles to no type's
  /// name. With the ending of a variable instead, here one of type `()`, it does.
  private static func variableName(for symbol: String) -> String {
    symbol.firstRange(of: "_WZTv").map { symbol[..<$0.lowerBound] + "ytvp" } ?? symbol
  }

  private static func variables(of image: LoadedImage, holdsPointer: (Range<Address>) -> Bool)
    -> [Area]
  {
    var end: Address = 0
    return image.variables.compactMap { symbol in
      guard symbol.range.lowerBound >= end, symbol.range.upperBound <= image.range.upperBound,
        holdsPointer(symbol.range),
        let text = Demangler.demangle(variableName(for: symbol.name)),
        symbol.name.contains("vp") || symbol.name.contains("Tv")
      else { return nil }
      let name = FunctionName(demangled: text)
      guard let variable = name.enclosing else { return nil }
      end = symbol.range.upperBound
      let word = name.owner == nil ? "global" : "static"
      let holder = Holder(
        kind: Toolchain.modules.contains(name.module) ? .library : .global,
        title: "\(word) \(name.module).\(variable)", shortTitle: "\(word) \(variable)")
      return Area(holder: holder, ranges: [symbol.range])
    }
  }
}
