import MortalHeapGraph
import MortalImage
import MortalLinux
import MortalRuntime
import MortalSystem

/// Finds the names and source lines of code, asking the symbolizer once for each image.
struct CodeResolver {
  let process: FrozenProcess
  let reflection: Reflection

  func describe(_ sites: Set<CodeSite>) -> CodeDescriptions {
    var descriptions: CodeDescriptions = [:]
    for image in process.images {
      let own = sites.filter { image.range.contains($0.function) }
      descriptions.merge(describe(own, in: image)) { _, later in later }
    }
    if sites.contains(.sleep) {
      let callers = SleepCallers(
        reflection: reflection, instructions: process.architecture.instructions)
      descriptions[.sleep] = CodeDescription(isToolchain: true)
      descriptions[.sleep]?.callers = callers.names(in: process.images)
    }
    return descriptions
  }

  private func describe(_ sites: Set<CodeSite>, in image: LoadedImage) -> CodeDescriptions {
    let code = MachineCode(reflection: reflection, instructions: process.architecture.instructions)
    var closures = sites.filter(\.isClosure).compactMap {
      ClosureCode($0, in: image, code: code)
    }
    let resumePoints = sites.filter(\.isResumePoint).map { ResumePoint($0, reflection: reflection) }
    let classes = sites.filter(\.isDestructor).compactMap { ClassCode($0, reflection: reflection) }
    let frames = stackCode(
      for: sites.filter { $0.isReturnAddress || $0.isAwaitingFrame }, in: image)
    let samples =
      resumePoints.flatMap(\.samples) + classes.flatMap(\.samples) + frames.flatMap(\.samples)
    let answers =
      image.isToolchain || image.isLibc ? .init() : lookUp(&closures, and: samples, in: image)
    let noLine = Self.reasonForMissingLine(in: image, given: answers)

    var descriptions = Dictionary(
      uniqueKeysWithValues: sites.map {
        ($0, $0.isDestructor ? CodeDescription() : Self.nameless(in: image))
      })
    for closure in closures {
      let reader = ClosureReader(
        closure, answers: answers ?? .init(), code: code, isOptimised: !process.isUnoptimised)
      var description = reader.description
      if description.location == nil, !description.isToolchain, closure.name.kind != .thunk {
        description.notes.append(noLine.explanation)
      }
      if reader.rivals.count > 1 {
        description.notes.append(BuildGap.merged(closures: reader.rivals).explanation)
      }
      descriptions[closure.site] = description
    }
    for point in resumePoints {
      var description = CodeDescription(
        function: point.function, location: answers.flatMap(point.location))
      if description.location == nil { description.notes = [noLine.explanation] }
      descriptions[point.site] = description
    }
    for frame in frames {
      var description = CodeDescription()
      description.calls = frame.calls(given: answers ?? .init())
      descriptions[frame.site] = description
    }
    var sources = PropertyLines()
    for code in classes {
      var description = CodeDescription(
        function: code.name, location: answers.flatMap(code.location))
      if let location = description.location,
        let owner = code.name.owner?.split(separator: ".").last
      {
        description.propertyLines = sources.lines(inClass: owner, around: location)
      }
      descriptions[code.site] = description
    }
    return descriptions
  }

  private func stackCode(for sites: Set<CodeSite>, in image: LoadedImage) -> [StackCode] {
    let testing = LibraryName.ofModule(Toolchain.swiftTesting)
    let mayHaveTests =
      !sites.isEmpty && image.hasUsersSwift && process.images.contains { $0.name == testing }
    let tests = mayHaveTests ? Set(image.functions.compactMap { SymbolName($0.name).test }) : []
    return sites.map { StackCode($0, in: image, tests: tests, reflection: reflection) }
  }

  /// What can be said about code that has no symbol.
  private static func nameless(in image: LoadedImage) -> CodeDescription {
    var description = CodeDescription(isToolchain: image.isToolchain)
    guard !image.isToolchain, !image.hasSymbols else { return description }
    let gap: BuildGap =
      image.isMissingFromDisk ? .file(image: image.name) : .symbols(image: image.name)
    description.notes = [gap.explanation]
    return description
  }

  private static func reasonForMissingLine(
    in image: LoadedImage, given answers: Symbolizer.Answers?
  ) -> BuildGap {
    guard let answers else { return .symbolizer }
    let hasOtherLines = answers.frames.values.joined().contains { $0.line > 0 }
    return hasOtherLines ? .optimisedAway(image: image.name) : .debugInfo(image: image.name)
  }

  /// Asks the symbolizer, having found where each closure is made. Returns `nil` if there is none.
  private func lookUp(
    _ closures: inout [ClosureCode], and others: [Address], in image: LoadedImage
  )
    -> Symbolizer.Answers?
  {
    let hasWrittenCode = closures.contains { $0.name.kind != .thunk } || !others.isEmpty
    guard image.hasDebugInfo, hasWrittenCode else { return .init() }
    guard let symbolizer = Symbolizer(for: process.images) else { return nil }
    if !process.isUnoptimised, !closures.isEmpty {
      let sites = closures.map(\.site)
      let creations = CreationSites(of: sites, in: image, of: process)
      for (index, site) in sites.enumerated() {
        let hasOwnContext = reflection.kind(ofMetadata: site.contextMetadata) == .context
        closures[index].creations = creations.addresses(of: site, hasOwnContext: hasOwnContext)
      }
    }
    let written = closures.filter { $0.name.kind != .thunk }
    let addresses = written.flatMap { $0.samples + $0.creations } + others
    return symbolizer.look(
      in: image, code: addresses, functions: written.map(\.body.range.lowerBound))
  }
}
