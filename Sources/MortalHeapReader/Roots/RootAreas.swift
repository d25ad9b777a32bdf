import MortalHeapGraph
import MortalImage
import MortalRuntime
import MortalSystem

/// The memory outside the heap, divided among the roots that it belongs to.
struct RootAreas {
  struct Area {
    var root: Root
    var ranges: [Range<Address>] = []
    /// Words that are in no range: a thread's registers, or the address of a static object.
    var pointers: [UInt] = []
  }

  private(set) var areas: [Area] = []

  private let process: FrozenProcess
  private let reflection: Reflection
  /// All the memory that may hold roots, and the parts of the process that have had their share.
  private let ranges: [Range<Address>]
  private var taken: [Range<Address>] = []

  /// - Parameter isPointer: Whether a word points at a block. Other variables need no name.
  init(
    of process: FrozenProcess, inventory: BlockInventory, reflection: Reflection,
    isPointer: (UInt) -> Bool
  ) {
    self.reflection = reflection
    self.process = process
    ranges = process.rootRanges.subtracting(inventory.claimed)
    for (number, thread, stack) in process.rootThreads {
      let activity: ThreadActivity =
        process.isIdleWorker(thread) ? .idle : thread.isBusy ? .busy : .blocked
      var area = Area(
        root: .thread(number: number, activity), ranges: stack.map { take($0) } ?? [],
        pointers: thread.registers)
      if activity == .idle {
        // Its frames and registers are those of Dispatch's own loop, which owns nothing between two
        // pieces of work. Only its thread-local variables are live.
        area.ranges = area.ranges.intersection([
          min(
            process.startOfThreadData(beside: thread.threadPointer), Address.limit)..<Address.limit
        ])
        area.pointers = []
      }
      areas.append(area)
    }
    for image in process.images {
      if image.hasUsersSwift {
        let objects = inventory.staticObjects.filter { image.range.contains($0.start) }
        addGlobals(of: image, staticObjects: objects, isPointer: isPointer)
      } else {
        let data = take(image.range)
        areas.append(Area(root: .libraryData(image: image.name), ranges: data))
      }
    }
    areas.append(Area(root: .otherMemory, ranges: ranges.subtracting(taken.merged())))
  }

  private mutating func take(_ range: Range<Address>) -> [Range<Address>] {
    taken.append(range)
    return [range].intersection(ranges)
  }

  private mutating func addGlobals(
    of image: LoadedImage, staticObjects: [Block], isPointer: (UInt) -> Bool
  ) {
    let variables = variables(of: image, isPointer: isPointer)
    let objectStarts = staticObjects.map(\.start)
    let objectRanges = staticObjects.map(\.range)
    for (variable, range) in variables {
      // The words of a static object are its own properties, and not the variable's.
      areas.append(
        Area(
          root: reflection.isToolchain(variable.module, at: range.lowerBound)
            ? .toolchainGlobal(variable) : .global(variable),
          ranges: [range].subtracting(objectRanges), pointers: objectStarts.filter(range.contains)))
    }
    areas.append(Area(root: .unnamedGlobal(image: image.name), pointers: objectStarts))

    // With symbols, the user's variables all have names, and the rest belong to the compiler or to
    // C.
    let rest = take(image.range).subtracting(variables.map(\.range).merged())
    let root: Root =
      image.hasSymbols ? .libraryData(image: image.name) : .unnamedGlobal(image: image.name)
    areas.append(Area(root: root, ranges: rest))
  }

  /// The Swift variables of an image that point at some block, in order.
  private func variables(of image: LoadedImage, isPointer: (UInt) -> Bool)
    -> [(variable: GlobalVariable, range: Range<Address>)]
  {
    func holdsPointer(_ range: Range<Address>) -> Bool {
      let addresses = stride(from: range.lowerBound.roundedUp(to: 8), to: range.upperBound, by: 8)
      return addresses.contains { process.memory.word(at: $0).map(isPointer) == true }
    }
    var variables: [(variable: GlobalVariable, range: Range<Address>)] = []
    for symbol in image.variables {
      let isAlias = symbol.range.lowerBound < variables.last?.range.upperBound ?? 0
      guard !isAlias, symbol.range.upperBound <= image.range.upperBound, holdsPointer(symbol.range),
        let variable = SymbolName(symbol.name).variable
      else { continue }
      variables.append((variable, symbol.range))
    }
    return variables
  }
}
