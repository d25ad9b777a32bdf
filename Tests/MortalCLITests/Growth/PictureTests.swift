import Foundation
import MortalReport
import TestSupport
import Testing

@Suite(.serialized, .enabled(if: RunningService.canBeLookedAt, "needs to trace"))
struct PictureTests {
  private static let hasGo = Workspace.isCI || Child.canRun("go", "version")
  private static let hostileName = "</script><img src=x onerror=alert(1)>\u{1b}[2J"

  private func page(_ words: [String]) throws -> Browser {
    let file = Workspace.newFolder().appending(path: "page.html")
    _ = try Child.run([Workspace.mortal] + words + ["-o", file.path])
    let browser = try Browser()
    try browser.open(file.absoluteString)
    return browser
  }

  private func top(ofProfile path: String) throws -> String {
    let result = try Child.run(["go", "tool", "pprof", "-top", "-unit=B", "-nodefraction=0", path])
    try #require(result.status == 0, "\(result.errors)")
    return result.output
  }

  @Test(.enabled(if: Browser.isInstalled, "needs Chromium"))
  func aReaderZoomsAndSearchesTheFlameGraph() throws {
    let service = try GrowingService("sessions")
    let (old, new) = try service.snapshotsOfARound()
    let path = [
      "all", "static Store.shared", "Store", "sessions: Dictionary<Int, Session>", "Session",
    ]
    for (words, size) in [(["census", new], "1.7 MB"), (["diff", old, new], "859 KB")] {
      let browser = try page(words)
      try browser.click("#flame [title^=Session]")
      #expect(try browser.texts("#flame b") == path + ["history: Array<Int>"])
      #expect(try browser.texts("#flame .zoomed span").first?.hasPrefix(size) == true)
      try browser.press("Escape")
      #expect(try browser.texts("#flame .zoomed b") == ["all"])

      let _: Int = try browser.value("document.querySelector('#flame-search').focus() ?? 0")
      try browser.type("HISTORY")
      #expect(try browser.texts("#flame .match b") == ["history: Array<Int>"])
      #expect(try browser.texts("#flame-status").first?.hasPrefix("Matches hold") == true)
    }
  }

  @Test(.enabled(if: Browser.isInstalled, "needs Chromium")) func aWatchHasALineForEachHolder()
    throws
  {
    let service = try GrowingService("sessions")
    let browser = try page(["watch", service.id, "--between", service.load, "--rounds", "3"])
    #expect(try browser.texts("#pictures .legend span") == ["Store.sessions"])
    #expect(try browser.value("document.querySelector('#chart polyline').points.length") == 4)
  }

  @Test(.enabled(if: hasGo, "needs Go's pprof")) func pprofHasTheTotalOfTheCensus() throws {
    let service = try GrowingService("payloads")
    try service.work()
    let snapshot = try service.service.snapshot()
    let profile = Workspace.newFolder().appending(path: "heap.pprof").path
    #expect(try service.mortal("export", snapshot, "-o", profile).status == 0)
    let census = try service.mortal("census", snapshot, "--format", "json").decoded(
      as: MemoryReport.Account.self)
    let top = try top(ofProfile: profile)
    #expect(try top.contains("of \(#require(census.liveBytes))B total"))
    #expect(top.contains("payloads: Array<Data>"))
  }

  @Test(.enabled(if: Self.hasGo && Browser.isInstalled, "needs Go's pprof and Chromium"))
  func namesStayText() throws {
    var tree = FlameTree()
    tree.add(count: 1, bytes: 64, to: tree.frame(named: Self.hostileName, under: nil))
    let shown = "</script><img src=x onerror=alert(1)>\\u{1b}[2J"
    let profile = Workspace.newFolder().appending(path: "hostile.pprof")
    try Data(PprofFormat.bytes(of: tree, program: "App")).write(to: profile)
    #expect(try top(ofProfile: profile.path).contains(shown))

    var report = Report()
    report.trees = MemoryTrees(byHolder: tree, allocations: nil)
    let browser = try Browser()
    try browser.open(
      HTMLFormat(sources: Hostile.sources).render(report).saved(as: "flame.html").absoluteString)
    #expect(try browser.texts("#flame b") == ["all", shown])
  }
}
