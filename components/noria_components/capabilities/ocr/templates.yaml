# The built-in templates. docs/capabilities/ocr.md explains the keys. A workspace's own have the same ones.

receipt:
  signs: [receipt, total, subtotal, cash, change, cashier, thank you, qty, 小票, 收银员, 找零, 实收, 应收, 欢迎, 谢谢]
  fields:
    - name: merchant
      find:
        - pattern: '^[^\t]{3,}\b(?:bhd|ltd|limited|inc|llc|plc|gmbh|enterprise|trading)\b\.?'
          until: [total]
        - pattern: '^[^\t]*(?:[A-Z]{3}|\p{Han}{2})[^\t]*'
          unless: [receipt, invoice, welcome, 欢迎]
    - name: date
      type: date
      find:
        - {after: [date, dated, 日期, 时间], unless: &later [due, expiry, expires, valid, until, 有效]}
        - {unless: *later}
    - name: number
      type: code
      find:
        - after: [receipt no, "receipt #", invoice no, "invoice #", inv no, "inv #", bill no, doc no, 单号, 流水号]
    - {name: subtotal, type: amount, find: [{after: [subtotal, sub-total, 小计]}]}
    - name: total
      type: amount
      find:
        - after: [grand total, net total, nett total, final total, total rounded, rounded total, total after,
                  total payable, amount payable, total due, amount due, balance due, total to pay, 应付, 应收]
          unless: &other [subtotal, sub-total, qty, quantity, item, items, excl, excluding, exclusive, discount,
                          saving, savings, saved, points, total gst, total tax, total vat, gst total, tax total,
                          vat total, included in, total includes, total paid, tendered, collected, change, 优惠]
          until: &summary [gst summary, tax summary, vat summary, gst analysis, tax analysis, vat analysis]
          pick: last
        # What follows the payment is a breakdown, and not what was owed.
        - after: &total [total, total amount, total amt, total sales, total incl, total inclusive, total including,
                         amt paid, amount paid, 合计, 总计, 总额, 实付]
          unless: *other
          until: [change, changes, 找零, gst summary, tax summary, vat summary, gst analysis, tax analysis, vat analysis]
          pick: last
        - {after: *total, unless: *other}
        - {after: [total, subtotal, amount, visa, mastercard, 金额], until: *summary, pick: last}
    - name: paid
      type: amount
      find: [{after: [cash, tendered, total paid, payment, 实收, 现金], unless: [change, discount, promotion]}]
    - {name: change, type: amount, find: [{after: [change, changes, 找零]}]}
  checks:
    - {check: sum, fields: [total, change, paid]}

vat-invoice:
  signs: [增值税, 发票号码, 开票日期, 纳税人识别号, 价税合计, 开票人, vat invoice, vat no, vat number, invoice date,
          invoice number, net amount, bill to, due date]
  fields:
    - {name: code, type: code, find: [{after: [发票代码]}]}
    - name: number
      type: code
      find:
        - after: [发票号码, invoice number, invoice no, "invoice #"]
        - pattern: '\bNo\.?\s*(\d{8})\b'
    - name: date
      type: date
      find: [{after: [开票日期, invoice date, date of issue]}, {after: [date], unless: [due]}]
    - name: buyer
      find: [{after: ["名称:", "称:"], pick: 1}, {after: &buyer [bill to, customer, buyer]}, {below: *buyer}]
    - {name: buyer_tax_id, type: credit-code, find: [{after: [纳税人识别号], pick: 1}]}
    - name: seller
      find: [{after: ["名称:", "称:"], pick: 2}, {after: &seller [supplier, seller, "from:"]}, {below: *seller}]
    - name: seller_tax_id
      type: credit-code
      find:
        - {after: [纳税人识别号], pick: 2}
        - {after: [vat no, vat number, vat reg, vat id], pattern: '[A-Z]{0,2} ?\d[\d ]{6,14}\d'}
    - name: net
      type: amount
      find: [{after: [合计, net amount, net total, subtotal, total excl], unless: [价税]}]
    - name: tax
      type: amount
      find:
        - {after: [合计], unless: [价税], pattern: '\.\d\d\D+?(-?[\d,]+\.\d\d)'}
        - {after: [vat, tax], unless: [incl, including, excl, excluding, invoice, reg], pick: last}
    - name: total
      type: amount
      find: [{after: [小写]}, {after: [total, amount due], unless: [net, subtotal, excl, total vat], pick: last}]
    - {name: total_in_capitals, type: capitals, find: [{after: [大写]}]}
  checks:
    - {check: sum, fields: [net, tax, total]}
    - {check: equal, fields: [total_in_capitals, total]}

taxi-ticket:
  signs: [出租汽车, 出租车, 车号, 上车, 下车, 里程, 等候, taxi, cab no, fare, pickup, distance]
  fields:
    - {name: code, type: code, find: [{after: [发票代码]}, {pattern: '\b\d{12}\b'}]}
    - {name: number, type: code, find: [{after: [发票号码, receipt no, trip no]}, {pattern: '^\d{8}$'}]}
    - {name: vehicle, type: plate, find: [{after: [车号, cab no, taxi no, vehicle]}]}
    - {name: date, type: date, find: [{after: [日期, date]}, {}]}
    - name: start
      find: [{after: [上车, 时间, pickup, start], pattern: &time '\d\d?:\d\d'}]
    - name: end
      find: [{after: [下车, dropoff, end], pattern: *time}, {pattern: '\d:\d\d ?[-~] ?(\d\d?:\d\d)'}]
    - {name: unit_price, type: amount, find: [{after: [单价]}]}
    - {name: distance, find: [{after: [里程, distance], pattern: '\d+(?:\.\d+)?'}]}
    - {name: total, type: amount, find: [{after: [实收, total]}, {after: [金额, fare]}]}

train-ticket:
  signs: [二等座, 一等座, 商务座, 硬座, 硬卧, 软卧, 限乘当日当次车, 检票, 铁路, "12306", 报销, 客票,
          train, coach, seat, rail, departure]
  fields:
    - {name: number, type: code, find: [{after: [发票号码, ticket no]}, {pattern: '^[A-Z]\d{0,3}[A-Z]?\d{6}\b'}]}
    - {name: from, find: [{pattern: '^(\p{Han}[\p{Han}\s]{0,9}?站)'}, {after: [from]}]}
    - {name: to, find: [{pattern: '站[^\p{Han}]+(\p{Han}[\p{Han}\s]{0,9}?站)'}, {after: [to]}]}
    - name: train
      type: code
      find: [{pattern: '站\s*([GDCZTKSYL]?\d{1,4})'}, {after: [车次, train no, train]}]
    - name: date
      type: date
      find: [{unless: [开票日期, issued]}]
    - {name: departure, find: [{pattern: '(\d\d?:\d\d)\s*开'}, {after: [departure, departs], pattern: *time}]}
    - {name: coach, find: [{pattern: '(\d\d?)\s*车\s*(?:\d|无座)'}, {after: [coach], pattern: '\w+'}]}
    - {name: seat, find: [{pattern: '车\s*(\d{1,3}[A-F]?)\s*号'}, {after: [seat], pattern: '\w+'}]}
    - name: class
      find: [{pattern: '[一二特]等座|商务座|[硬软][座卧]|动卧|无座'}, {after: [class]}]
    - name: price
      type: amount
      find: [{pattern: '¥\s*(\d+(?:\.\d\d?)?)'}, {pattern: '(\d+\.\d\d?)\s*元'}, {after: [price, fare]}]
    - {name: passenger, find: [{pattern: '\*\d{3}[\dX]\s*(\p{Han}{2,6})'}, {after: [passenger]}]}

identity-card:
  signs: [公民身份号码, 民族, 性别, 出生, 居民身份证, 签发机关, 有效期限, identity card, id number]
  fields:
    - {name: name, find: [{after: [姓名, name]}]}
    - {name: sex, find: [{after: [性别, sex], pattern: &sex '[男女]|\b(?:female|male|F|M)\b'}]}
    - {name: ethnicity, find: [{after: [民族]}]}
    - {name: born, type: birth-date, find: [{after: [出生, date of birth]}]}
    - {name: address, find: [{after: [住址, address], lines: 3}]}
    - name: number
      type: identity-number
      find: [{after: [公民身份号码]}, {}, {after: [id number], pattern: '[A-Z0-9]{5,17}'}]
    - {name: issuer, find: [{after: [签发机关, authority]}]}
    - {name: valid_from, type: date, find: [{after: [有效期限, date of issue]}]}
    - name: valid_until
      type: date
      find: [{after: [有效期限], pattern: &second '\d\s*[-至]\s*(\d{4}[-.]\d\d[-.]\d\d)'}, {after: [date of expiry]}]
  checks:
    - {check: born, fields: [number, born]}
    - {check: sex, fields: [number, sex]}
    - {check: order, fields: [valid_from, valid_until]}

passport:
  signs: [passport, 护照, "<<<", "P<", nationality, surname, given names, date of expiry, 国家码, 签发地点]
  fields:
    - {name: mrz_1, type: code, find: [{pattern: '^P[A-Z<][A-Z<]{3}(?:[A-Z]+<)+<(?:[A-Z]+(?:<[A-Z]+)*)?'}]}
    - {name: mrz_2, type: mrz, find: [{}]}
    - {name: country, find: [{of: mrz_1, pattern: '^..([A-Z]{1,3})'}]}
    - {name: surname, type: mrz-name, find: [{of: mrz_1, pattern: '^.{5}(.+?)<<'}]}
    - {name: given_names, type: mrz-name, find: [{of: mrz_1, pattern: '^.{5}.+?<<([A-Z]+(?:<[A-Z]+)*)'}]}
    - {name: number, type: code, find: [{of: mrz_2, pattern: '^[A-Z0-9]{1,9}'}]}
    - {name: nationality, find: [{of: mrz_2, pattern: '^.{10}([A-Z]{1,3})'}]}
    - {name: born, type: birth-date, find: [{of: mrz_2, pattern: '^.{13}(\d{6})'}]}
    - {name: sex, find: [{of: mrz_2, pattern: '^.{20}([MFX])'}]}
    - {name: valid_until, type: date, find: [{of: mrz_2, pattern: '^.{21}(\d{6})'}]}
    - name: printed_number
      type: code
      find: [{below: &passport [passport no, 护照号码]}, {after: *passport}]
  checks:
    - {check: equal, fields: [printed_number, number]}
    - {check: order, fields: [born, valid_until]}

bank-card:
  signs: [银行, 银联, 借记卡, 信用卡, 储蓄卡, unionpay, bank, valid thru, debit, credit, month/year, visa, mastercard]
  fields:
    - {name: number, type: card-number, find: [{pick: tallest}]}
    - {name: bank, find: [{pattern: '\p{Han}+银行|[^\t]*\bbank\b[^\t]*'}]}
    - {name: valid_until, find: [{pattern: '(?:^|\D)((?:0[1-9]|1[0-2])/\d\d)(?:$|\D)', pick: last}]}
    - name: holder
      find:
        - pattern: '(?:^|\t)(?-i:([A-Z]+(?:\.? [A-Z]+){1,3}))(?:$|\t)'
          unless: [bank, valid, thru, card, month]
          pick: last

business-card:
  signs: [手机, 邮箱, 网址, 电话, 经理, mobile, email, e-mail, www, manager, director, engineer]
  fields:
    - name: name
      find:
        - pattern: '^(\p{Han}(?: ?\p{Han}){1,3}|[A-Z][A-Z.''-]+(?: [A-Z][A-Z.''-]*){1,3})(?:$|\s)'
          unless: [公司, 集团, ltd, limited, inc, llc, company, group, corporation]
          pick: tallest
    - name: title
      find:
        - pattern: '\p{Han}*(?:经理|总监|工程师|主任|董事长|总裁|顾问|主管|设计师|律师|教授|专员)'
        - pattern: '[^\t]*\b(?:manager|director|engineer|officer|president|consultant|designer|partner|founder|analyst|CEO)\b[^\t]*'
    - name: company
      find:
        - pattern: &firm '[\p{Han}()]+(?:公司|集团|事务所|研究院|大学|厂)'
        - pattern: &company '[^\t:]*\b(?:ltd|limited|inc|llc|plc|gmbh|company|group|corporation)\b\.?'
    - name: mobile
      find: [{after: [手机, mobile, mob, cell], pattern: &phone '\+?\(?\d[\d ()-]{5,18}\d'}, {pattern: '\b1[3-9]\d{9}\b'}]
    - {name: phone, find: [{after: [电话, tel, phone, telephone], pattern: *phone}, {pattern: '^\+\d[\d ()-]{6,18}\d'}]}
    - {name: fax, find: [{after: [传真, fax], pattern: *phone}]}
    - {name: email, find: [{pattern: '[\w.+-]+@[\w-]+(?:\.[\w-]+)+'}]}
    - {name: website, find: [{pattern: '(?:https?://|www\.)[\w./-]+'}]}
    - name: address
      find:
        - after: [地址, address, "add:"]
        - pattern: '[^\t]*(?:[路街道]\d+号|\b(?:street|road|avenue|lane)\b)[^\t]*'

business-licence:
  signs: [营业执照, 统一社会信用代码, 法定代表人, 注册资本, 经营范围, 成立日期, 登记机关,
          business licence, business license, legal representative, registered capital]
  fields:
    - name: credit_code
      type: credit-code
      find: [{after: &credit [统一社会信用代码, credit code]}, {below: *credit}, {pattern: '\b[159Y]\d{7}[0-9A-Z]{10}\b'}]
    - {name: name, find: [{after: [名称, company name]}, {pattern: *firm}]}
    - {name: type, find: [{after: [类型, type]}]}
    - {name: representative, find: [{after: [法定代表人, 经营者, 负责人, legal representative]}]}
    - {name: capital, find: [{after: [注册资本, registered capital]}]}
    - {name: founded, type: date, find: [{after: [成立日期, 注册日期, date of establishment, established]}]}
    - {name: term, find: [{after: [营业期限, term]}]}
    - {name: address, find: [{after: [住所, 经营场所, address], lines: 3}]}
    - {name: scope, find: [{after: [经营范围, business scope], lines: 12}]}
    - {name: issuer, find: [{after: [登记机关, authority]}]}

driving-licence:
  signs: [驾驶证, 准驾车型, 初次领证日期, 证号, 国籍, driving licence, driving license, driver license, date of first issue]
  fields:
    - name: number
      type: identity-number
      find: [{after: [证号]}, {}, {after: [licence no, license no], pattern: '[A-Z0-9]{5,17}'}]
    - {name: name, find: [{after: [姓名, name]}]}
    - {name: sex, find: [{after: [性别, sex], pattern: *sex}]}
    - {name: nationality, find: [{after: [国籍, nationality]}]}
    - {name: address, find: [{after: [住址, address], lines: 2}]}
    - {name: born, type: birth-date, find: [{after: [出生日期, date of birth]}]}
    - {name: first_issued, type: date, find: [{after: [初次领证日期, date of first issue]}]}
    - {name: class, type: code, find: [{after: [准驾车型, class], pattern: '\b(?:[A-FMNP]\d?){1,3}\b'}]}
    - {name: valid_from, type: date, find: [{after: [有效期限, valid period, valid from]}]}
    - name: valid_until
      type: date
      find: [{pattern: *second}, {after: [valid until, date of expiry, expires]}]
  checks:
    - {check: born, fields: [number, born]}
    - {check: sex, fields: [number, sex]}
    - {check: order, fields: [born, first_issued, valid_from, valid_until]}

vehicle-licence:
  signs: [行驶证, 号牌号码, 车辆类型, 所有人, 使用性质, 品牌型号, 车辆识别代号, 发动机号码,
          vehicle licence, vehicle license, plate no, vin, engine no]
  fields:
    - {name: plate, type: plate, find: [{after: [号牌号码, plate no]}]}
    - {name: type, find: [{after: [车辆类型, vehicle type]}]}
    - {name: owner, find: [{after: [所有人, owner]}]}
    - {name: address, find: [{after: [住址, address]}]}
    - {name: use, find: [{after: [使用性质, use character]}]}
    - {name: model, find: [{after: [品牌型号, model]}]}
    - {name: vin, type: vin, find: [{after: [车辆识别代号, vin]}, {}]}
    - {name: engine, type: code, find: [{after: [发动机号码, engine no]}]}
    - {name: registered, type: date, find: [{after: [注册日期, register date]}]}
    - {name: issued, type: date, find: [{after: [发证日期, issue date]}]}
  checks:
    - {check: order, fields: [registered, issued]}

degree-certificate:
  signs: [毕业证书, 学位证书, 专业, 准予毕业, 学士, 硕士, 博士, 校长, degree, university, bachelor, master of, conferred]
  fields:
    - name: name
      find:
        - pattern: '^(?:学生|研究生)?\s*(\p{Han}{2,4}?)[\s,]*(?:性别|[男女][\s,])'
        - {after: &holder [certify that, certifies that, awarded to, conferred upon, conferred on]}
        - {below: *holder}
    - {name: born, type: birth-date, find: [{pattern: '([^\s,男女]{4}\s*年[^年]{1,6}月[^年]{1,7}日)\s*出?生'}]}
    - name: institution
      find: [{pattern: '\p{Han}{2,}(?:大学|学院)', pick: last}, {pattern: '[^\t]*\b(?:university|college|institute)\b[^\t]*'}]
    - name: subject
      find:
        - pattern: '(?:在本校|在\p{Han}{2,12}(?:大学|学院))\s*(\p{Han}+?)\s*专业'
        - pattern: '(\p{Han}+?)\s*专业'
        - pattern: '\b(?:bachelor|master|doctor) of \w+ in ([^\t]+)'
    - name: degree
      find:
        - pattern: '授予\s*(\p{Han}{0,6}\s*[学硕博]士)'
        - pattern: '(?:bachelor|master|doctor) of \w+|本科|专科|[硕博]士研究生'
    - {name: number, type: code, find: [{after: [证书编号, certificate no]}]}
    - {name: date, type: date, find: [{pick: last}]}

supplier-certificate:
  signs: [供应商, 认证证书, 资质证书, 兹证明, 有效期至, 认证范围, 发证机构, certificate, supplier, scope, valid until, iso]
  fields:
    - {name: number, type: code, find: [{after: [证书编号, 注册号, certificate no, certificate number]}]}
    - name: holder
      find:
        - after: [供应商名称, 企业名称, 单位名称, 兹证明, "supplier:", certify that, issued to]
        - below: [兹证明, certify that, issued to]
        - pattern: *firm
        - pattern: *company
    - {name: credit_code, type: credit-code, find: [{after: *credit}]}
    - {name: standard, find: [{pattern: '(?:GB/T|ISO|IATF) ?\d{4,5}(?:[-:]\d{4})?'}]}
    - {name: scope, find: [{after: [认证范围, 供应范围, 资质类别, scope], lines: 3}]}
    - {name: issuer, find: [{after: [发证机构, 发证机关, 认证机构, issued by]}]}
    - {name: issued, type: date, find: [{after: [发证日期, 颁证日期, date of issue, issue date]}]}
    - {name: valid_until, type: date, find: [{after: [有效期至, valid until, expiry date, date of expiry]}]}
  checks:
    - {check: order, fields: [issued, valid_until]}

number-plate:
  fields:
    - name: plate
      type: plate
      find:
        - pattern: '[京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼]\s*[A-Z][\s·•.:-]*(?:[A-Z0-9] ?){4,5}[A-Z0-9挂学警港澳]'
          pick: tallest
        - pattern: '(?:^|\t)(?-i:([A-Z0-9]{0,4}[ ·-]?[A-Z]{0,3}[ -]?\d{1,4}[ ·-]?[A-Z0-9]{1,4}))(?:$|\t)'
          pick: tallest
