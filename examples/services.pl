% What each service in services.csv depends on, directly or not. The names are invented.

concept(needs_tls).
concept(needs_xml).
concept(needs_zlib).

needs_tls(Case) :- value(Case, service, Service), depends(Service, tls).
needs_xml(Case) :- value(Case, service, Service), depends(Service, xml).
needs_zlib(Case) :- value(Case, service, Service), depends(Service, zlib).

depends(Package, Library) :-
    uses(Package, Libraries),
    memberchk(Library, Libraries).
depends(Package, Library) :-
    uses(Package, Others),
    member(Other, Others),
    depends(Other, Library).

uses(http, [tls, zlib]).
uses(smtp, [tls]).
uses(yaml, [regex, unicode]).
uses(tar, [zlib]).
uses(dates, [clock, regex]).
uses(csv, [unicode]).
uses(image, [zlib]).
uses(markup, [xml, unicode]).
uses(rest, [http, dates]).
uses(mail, [smtp, markup]).
uses(config, [yaml]).
uses(backup, [tar, dates]).
uses(charts, [image, csv]).
uses(pdf, [image, markup]).
uses(search, [regex, csv]).
uses(queue, [dates]).
uses(web, [rest, config]).
uses(reports, [pdf, charts]).
uses(billing, [mail, pdf]).
uses(metrics, [charts, queue]).
uses(admin, [search, config]).
uses(cron, [queue, backup]).

uses(s001, [markup, mail]).
uses(s002, [dates, yaml]).
uses(s003, [reports, mail]).
uses(s004, [reports, backup]).
uses(s005, [rest, image]).
uses(s006, [image, csv]).
uses(s007, [backup, yaml]).
uses(s008, [markup, csv]).
uses(s009, [yaml, reports]).
uses(s010, [billing, mail]).
uses(s011, [metrics, mail]).
uses(s012, [rest, smtp, s008]).
uses(s013, [dates, cron]).
uses(s014, [admin, search]).
uses(s015, [config, admin]).
uses(s016, [markup, rest]).
uses(s017, [csv, mail]).
uses(s018, [mail, cron]).
uses(s019, [config, dates]).
uses(s020, [metrics, image]).
uses(s021, [charts, metrics]).
uses(s022, [smtp, search]).
uses(s023, [tar, search]).
uses(s024, [smtp, csv]).
uses(s025, [queue, billing]).
uses(s026, [mail, pdf]).
uses(s027, [markup, search]).
uses(s028, [search, markup]).
uses(s029, [image, smtp, s009]).
uses(s030, [pdf, rest, s002]).
uses(s031, [charts, admin]).
uses(s032, [yaml, pdf]).
uses(s033, [cron, queue]).
uses(s034, [image, admin]).
uses(s035, [queue, yaml]).
uses(s036, [charts, metrics, s018]).
uses(s037, [admin, search]).
uses(s038, [http, image]).
uses(s039, [charts, markup]).
uses(s040, [metrics, config]).
uses(s041, [yaml, smtp]).
uses(s042, [rest, metrics]).
uses(s043, [web, http]).
uses(s044, [reports, search]).
uses(s045, [queue, charts, s008]).
uses(s046, [search, yaml]).
uses(s047, [pdf, tar]).
uses(s048, [csv, dates]).
uses(s049, [http, csv, s020]).
uses(s050, [metrics, queue]).
uses(s051, [backup, markup]).
uses(s052, [config, reports]).
uses(s053, [search, metrics]).
uses(s054, [metrics, backup]).
uses(s055, [yaml, metrics, s052]).
uses(s056, [image, billing]).
uses(s057, [admin, csv]).
uses(s058, [mail, http]).
uses(s059, [csv, billing]).
uses(s060, [admin, queue]).
uses(s061, [charts, metrics]).
uses(s062, [backup, markup]).
uses(s063, [charts, config]).
uses(s064, [csv, reports]).
uses(s065, [metrics, http]).
uses(s066, [backup, metrics]).
uses(s067, [markup, admin]).
uses(s068, [yaml, mail, s007]).
uses(s069, [cron, metrics]).
uses(s070, [markup, csv]).
uses(s071, [yaml, tar]).
uses(s072, [admin, pdf]).
uses(s073, [http, reports]).
uses(s074, [mail, queue]).
uses(s075, [rest, web]).
uses(s076, [csv, charts, s004]).
uses(s077, [dates, yaml]).
uses(s078, [reports, http]).
uses(s079, [charts, config]).
uses(s080, [metrics, backup]).
uses(s081, [image, rest]).
uses(s082, [config, yaml]).
uses(s083, [smtp, metrics]).
uses(s084, [csv, smtp]).
uses(s085, [cron, yaml]).
uses(s086, [web, http, s029]).
uses(s087, [http, queue]).
uses(s088, [backup, mail]).
uses(s089, [pdf, queue]).
uses(s090, [pdf, config]).
uses(s091, [rest, config]).
uses(s092, [metrics, image]).
uses(s093, [rest, metrics]).
uses(s094, [csv, metrics, s028]).
uses(s095, [queue, tar]).
uses(s096, [image, csv, s067]).
uses(s097, [mail, billing]).
uses(s098, [csv, http]).
uses(s099, [smtp, billing]).
uses(s100, [csv, image, s007]).
uses(s101, [rest, cron]).
uses(s102, [dates, charts]).
uses(s103, [pdf, charts]).
uses(s104, [backup, markup]).
uses(s105, [cron, backup]).
uses(s106, [backup, csv]).
uses(s107, [tar, image]).
uses(s108, [mail, charts]).
uses(s109, [backup, http]).
uses(s110, [pdf, image, s038]).
uses(s111, [csv, cron]).
uses(s112, [config, metrics, s085]).
uses(s113, [markup, billing, s006]).
uses(s114, [mail, markup]).
uses(s115, [backup, cron]).
uses(s116, [config, reports, s020]).
uses(s117, [queue, tar, s081]).
uses(s118, [reports, dates]).
uses(s119, [smtp, metrics, s023]).
uses(s120, [queue, rest]).
